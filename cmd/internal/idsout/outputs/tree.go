package outputs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/internal/yamlconfig"
)

// A node is a setting, or a mapping or list of them. A nil node is one that the file lacks.
type node struct {
	name     string
	values   []string
	children []*node
	byName   map[string]*node
	isRead   bool // what stays unread is not honoured
}

func readTree(path string) (*node, error) {
	root := new(node)
	return root, yamlconfig.Walk(path, root.set)
}

// set replaces whatever an earlier part of the file has put under the key.
func (n *node) set(key string, values []string) {
	for name := range strings.SplitSeq(normal(key), ".") {
		if n.byName[name] == nil {
			n.add(&node{name: name})
		}
		n = n.byName[name]
	}
	*n = node{name: n.name, values: values}
}

func (n *node) add(child *node) {
	if n.byName == nil {
		n.byName = map[string]*node{}
	}
	n.byName[child.name] = child
	n.children = append(n.children, child)
}

// normal spells a name as the manual does. Suricata also takes underscores.
func normal(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// take follows a dotted key, and marks what it finds as read.
func (n *node) take(key string) *node {
	for name := range strings.SplitSeq(key, ".") {
		if n == nil {
			return nil
		}
		n = n.byName[name]
	}
	if n != nil {
		n.isRead = true
	}
	return n
}

func (n *node) list() []string {
	if n == nil {
		return nil
	}
	return n.values
}

// text returns the value of a key, or "".
func (n *node) text(key string) string { return strings.Join(n.take(key).list(), ",") }

// items returns those of a list of names, each of which may have options. It also counts the items that cannot be
// seen, which are those written as "name: {}".
func (n *node) items() (items []*node, unseen int) {
	if n == nil {
		return nil, 0
	}
	next := 0
	for _, item := range slices.Concat([]*node{{values: n.values}}, n.children) {
		for _, name := range item.values {
			items = append(items, &node{name: normal(name)})
		}
		index, err := strconv.Atoi(item.name)
		if err != nil && item.name != "" { // a mapping, where the dashes were forgotten
			items = append(items, item)
			continue
		}
		items = append(items, item.children...)
		if err == nil {
			unseen += max(index-next, 0)
			next = index + 1
		}
	}
	return items, unseen
}

// unread yields the dotted key and the value of each setting that nothing took, but not of those in a part that is
// switched off.
func (n *node) unread(prefix string, yield func(key, value string)) {
	for _, child := range n.children {
		if child.isRead || isOff(child.text("enabled")) {
			continue
		}
		if enabled := child.byName["enabled"]; enabled != nil { // one word for the whole part
			yield(prefix+child.name, strings.Join(enabled.values, ","))
			continue
		}
		if len(child.values) > 0 {
			yield(prefix+child.name, strings.Join(child.values, ","))
		}
		child.unread(prefix+child.name+".", yield)
	}
}

func isOn(value string) bool {
	return slices.Contains([]string{"yes", "true", "on", "1"}, strings.ToLower(value))
}
func isOff(value string) bool {
	return slices.Contains([]string{"no", "false", "off", "0"}, strings.ToLower(value))
}
