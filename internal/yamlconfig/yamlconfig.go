// Package yamlconfig reads a suricata.yaml, with its includes, as Suricata's --set names its settings.
package yamlconfig

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pinspot/pinspot/internal/textfile"
)

// Walk calls visit with the dotted key of each setting, in order, and its scalar or list of scalars. In a list that
// holds a mapping, each item's number is part of its key.
func Walk(name string, visit func(key string, values []string)) error {
	w := walker{folder: filepath.Dir(name), visit: visit}
	return w.read(name, "", 0)
}

type walker struct {
	folder string // of the outermost file, from which relative names count
	visit  func(key string, values []string)
}

// read takes in a file whose settings lie under a key.
func (w *walker) read(name, key string, depth int) error {
	const maxDepth = 8
	if depth > maxDepth {
		return fmt.Errorf("%s: includes nest more than %d deep", name, maxDepth)
	}
	data, err := textfile.Read(name)
	if err != nil {
		return err
	}
	var document yaml.Node
	err = yaml.Unmarshal(data, &document)
	if err == nil && (len(document.Content) == 0 || key == "" && !isMapping(document.Content[0])) {
		err = errors.New("not a Suricata configuration: it has no settings")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return w.walk(key, document.Content[0], depth)
}

func (w *walker) include(name, key string, depth int) error {
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.folder, name)
	}
	return w.read(name, key, depth+1)
}

// walk visits the settings by their dotted names, which a file may also use as keys.
func (w *walker) walk(key string, node *yaml.Node, depth int) error {
	switch {
	case node.Tag == "!include":
		return w.include(node.Value, key, depth)
	case key == "include" || strings.HasSuffix(key, ".include"):
		for _, name := range values(node) {
			if err := w.include(name, strings.TrimSuffix(strings.TrimSuffix(key, "include"), "."), depth); err != nil {
				return err
			}
		}
	case isMapping(node) && len(node.Content) > 0:
		for pair := range slices.Chunk(node.Content, 2) {
			if err := w.walk(strings.TrimPrefix(key+"."+pair[0].Value, "."), pair[1], depth); err != nil {
				return err
			}
		}
	case node.Kind == yaml.SequenceNode && slices.ContainsFunc(node.Content, isMapping):
		w.visit(key, nil) // the list replaces any that came before
		for i, item := range node.Content {
			if err := w.walk(fmt.Sprint(key, ".", i), item, depth); err != nil {
				return err
			}
		}
	default:
		w.visit(key, values(node))
	}
	return nil
}

func isMapping(node *yaml.Node) bool { return node.Kind == yaml.MappingNode }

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
