package ruleset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pinspot/pinspot/internal/textfile"
)

// A config is the part of suricata.yaml that bears on what is found.
type config struct {
	variables                  map[string]string
	classification, thresholds string
	rulePath                   string
	ruleFiles                  []string
	settings                   map[string]string // by their full keys
	notes                      []string
	folder                     string // of the outermost file, from which relative names count
}

// read takes in a file whose settings lie under a key.
func (c *config) read(name, key string, depth int) error {
	const maxDepth = 8
	if depth > maxDepth {
		return fmt.Errorf("%s: includes nest more than %d deep", name, maxDepth)
	}
	if depth == 0 {
		c.folder = filepath.Dir(name)
	}
	data, err := textfile.Read(name)
	if err != nil {
		return err
	}
	var document yaml.Node
	err = yaml.Unmarshal(data, &document)
	if err == nil && (len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode) {
		err = errors.New("not a Suricata configuration: it has no settings")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return c.walk(key, document.Content[0], depth)
}

// walk visits the settings by their dotted names, which a file may also use as keys.
func (c *config) walk(key string, node *yaml.Node, depth int) error {
	switch {
	case node.Tag == "!include":
		return c.read(c.resolve(node.Value), key, depth+1)
	case key == "include" || strings.HasSuffix(key, ".include"):
		for _, name := range values(node) {
			if err := c.read(c.resolve(name), strings.TrimSuffix(strings.TrimSuffix(key, "include"), "."), depth+1); err != nil {
				return err
			}
		}
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if err := c.walk(strings.TrimPrefix(key+"."+pair[0].Value, "."), pair[1], depth); err != nil {
				return err
			}
		}
	case node.Kind == yaml.SequenceNode && key != "outputs" && slices.ContainsFunc(node.Content, isMapping):
		for i, item := range node.Content {
			if err := c.walk(fmt.Sprint(key, ".", i), item, depth); err != nil {
				return err
			}
		}
	default:
		c.set(key, values(node))
	}
	return nil
}

func isMapping(node *yaml.Node) bool { return node.Kind == yaml.MappingNode }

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
	case len(list) == 0:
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

// values returns a scalar, or the scalars of a list. To YAML, an unquoted !$HOME_NET is a tag.
func values(node *yaml.Node) (list []string) {
	for _, item := range append([]*yaml.Node{cmp.Or(node.Alias, node)}, node.Content...) {
		value := item.Value
		if !strings.HasPrefix(item.Tag, "!!") {
			value = item.Tag + value
		}
		if value != "" {
			list = append(list, value)
		}
	}
	return list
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
