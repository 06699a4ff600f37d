package feed

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// A jsonValue is a piece of valid JSON. Feeds of hundreds of megabytes are read through such pieces,
// since a tree would take ten times their size, and would lose the order of keys and the lines.
type jsonValue []byte

func (v jsonValue) opensWith(b byte) bool { return len(v) > 0 && v[0] == b }
func (v jsonValue) isObject() bool        { return v.opensWith('{') }
func (v jsonValue) isArray() bool         { return v.opensWith('[') }
func (v jsonValue) isString() bool        { return v.opensWith('"') }

// text returns a string's content, a number or a truth value as it is written, and otherwise nothing.
func (v jsonValue) text() string {
	switch {
	case v.isObject() || v.isArray() || v.opensWith('n'):
		return ""
	case !v.isString():
		return string(v)
	case bytes.IndexByte(v, '\\') < 0:
		return string(v[1 : len(v)-1])
	}
	var text string
	_ = json.Unmarshal(v, &text) // it is valid
	return text
}

// children yields the elements of an array, or the keys and values of an object in turn.
func (v jsonValue) children() iter.Seq[jsonValue] {
	return func(yield func(jsonValue) bool) {
		if !v.isObject() && !v.isArray() {
			return
		}
		rest := skipJSONFiller(v[1 : len(v)-1])
		for len(rest) > 0 {
			size, _ := measureJSON(rest)
			if !yield(rest[:size]) {
				return
			}
			rest = skipJSONFiller(rest[size:])
		}
	}
}

// elements yields those of an array, or else the value itself, since feeds write a list of one so.
func (v jsonValue) elements() iter.Seq[jsonValue] {
	if v.isArray() || len(v) == 0 {
		return v.children()
	}
	return func(yield func(jsonValue) bool) { yield(v) }
}

func isJSONFiller(b byte) bool { return b <= ' ' || b == ',' || b == ':' }

func skipJSONFiller(text []byte) []byte {
	for len(text) > 0 && isJSONFiller(text[0]) {
		text = text[1:]
	}
	return text
}

// measureJSON returns the size of the value that opens text, and how deeply it nests. Text may be invalid.
func measureJSON(text []byte) (size, deepest int) {
	depth := 0
	for size < len(text) {
		b := text[size]
		size++
		switch b {
		case '"':
			size += measureJSONString(text[size:])
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		default:
			if depth > 0 || size < len(text) && !isJSONFiller(text[size]) {
				continue
			}
		}
		if depth <= 0 {
			break
		}
	}
	return size, deepest
}

// measureJSONString returns the size of a string after its opening quote.
func measureJSONString(text []byte) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// A jsonObject is the members of an object, in order.
type jsonObject []jsonMember

type jsonMember struct {
	key   string
	value jsonValue
}

// object returns nothing for a value of another type.
func (v jsonValue) object() (members jsonObject) {
	if !v.isObject() {
		return nil
	}
	const usualSize = 16
	members = make(jsonObject, 0, usualSize)
	var key jsonValue
	for child := range v.children() {
		if key == nil {
			key = child
			continue
		}
		members = append(members, jsonMember{key.text(), child})
		key = nil
	}
	return members
}

// get returns the value of a key in any letter case, or nil.
func (o jsonObject) get(key string) jsonValue {
	for _, member := range o {
		if len(member.key) == len(key) && strings.EqualFold(member.key, key) {
			return member.value
		}
	}
	return nil
}

func (o jsonObject) has(key string) bool    { return o.get(key) != nil }
func (o jsonObject) text(key string) string { return strings.TrimSpace(o.get(key).text()) }
