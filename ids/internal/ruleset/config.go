package ruleset

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/internal/yamlconfig"
)

// A config is the part of suricata.yaml that bears on what is found.
type config struct {
	variables                  map[string]string
	classification, thresholds string
	rulePath                   string
	ruleFiles                  []string
	settings                   map[string]string // by their full keys
	sets                       setsConfig
	reputation                 reputationConfig
	notes                      []string
	folder                     string // of the outermost file, from which relative names count
}

func (c *config) read(name string) error {
	c.folder = filepath.Dir(name)
	return yamlconfig.Walk(name, func(key string, values []string) {
		if !strings.HasPrefix(key, "outputs.") { // the command reads those
			c.set(key, values)
		}
	})
}

// set reports whether the setting has an effect or a note.
func (c *config) set(key string, list []string) bool {
	switch {
	case strings.HasPrefix(key, "vars.address-groups.") || strings.HasPrefix(key, "vars.port-groups."):
		value := strings.Join(list, ",")
		if len(list) > 1 {
			value = "[" + value + "]"
		}
		c.variables[key[strings.LastIndexByte(key, '.')+1:]] = value
		c.setOther(key, value)
	case key == "rule-files":
		c.ruleFiles = list
	case key == "reputation-files":
		c.reputation.files = list
	case len(list) == 0:
	case strings.HasPrefix(key, "datasets."):
		c.setDataset(strings.TrimPrefix(key, "datasets."), list[0])
	case key == "reputation-categories-file":
		c.reputation.categories = list[0]
	case key == "default-reputation-path":
		c.reputation.folder = list[0]
	case len(list) > 1:
		return c.setOther(key, strings.Join(list, ","))
	case key == "default-rule-path":
		c.rulePath = c.resolve(list[0])
	case key == "classification-file":
		c.classification = c.nearby(list[0])
	case key == "threshold-file":
		c.thresholds = cmp.Or(c.nearby(list[0]), c.resolve(list[0]))
	default:
		return c.setOther(key, list[0])
	}
	return true
}

func (c *config) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.folder, name)
}

// nearby finds a file where the configuration says or, since configurations get copied off their
// sensors, beside it. It returns "" if there is none.
func (c *config) nearby(name string) string {
	for _, candidate := range []string{c.resolve(name), c.resolve(filepath.Base(name))} {
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	return ""
}

func (c *config) rulePaths() (paths []string) {
	for _, name := range c.ruleFiles {
		if !filepath.IsAbs(name) {
			name = filepath.Join(cmp.Or(c.rulePath, c.folder), name)
		}
		found, _ := filepath.Glob(name) // a malformed pattern is reported as a missing file
		if len(found) == 0 {
			found = []string{name}
		}
		paths = append(paths, found...)
	}
	return paths
}

func (c *config) listFolders() []string {
	if c.rulePath == "" {
		return nil
	}
	return []string{c.rulePath}
}
