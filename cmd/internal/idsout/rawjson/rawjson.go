// Package rawjson takes apart the compact JSON of an EVE record without decoding it, so members keep their
// order and numbers their digits. Text that is not such JSON gives fewer parts, and no panic.
package rawjson

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
)

// A Value is the text of one.
type Value []byte

// IsObject reports whether v has members.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsList reports whether v has items.
func (v Value) IsList() bool { return len(v) > 0 && v[0] == '[' }

// Members yields the keys of an object, in their quotes, and their values.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if !v.IsObject() {
			return
		}
		for rest := v[1:]; len(rest) > 0 && rest[0] == '"'; {
			var key, value Value
			key, rest = cut(rest)
			value, rest = cut(rest)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Items yields those of a list.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsList() {
			return
		}
		for rest := v[1:]; ; {
			var item Value
			item, rest = cut(rest)
			if len(item) == 0 || !yield(item) {
				return
			}
		}
	}
}

// cut returns the first value, and what follows its comma or colon. Nothing follows the last of a list or an object.
func cut(text Value) (first, rest Value) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return text[:i], nil
			}
			depth--
		case ',', ':':
			if depth == 0 {
				return text[:i], text[i+1:]
			}
		}
	}
	return text, nil
}

func closingQuote(text Value, opening int) int {
	i := opening + 1
	for i < len(text) && text[i] != '"' {
		if text[i] == '\\' {
			i++
		}
		i++
	}
	return i
}

// Is reports whether v is a string that needs no escapes, and is this one.
func (v Value) Is(text string) bool {
	return len(v) == len(text)+2 && v[0] == '"' && string(v[1:len(v)-1]) == text
}

// Get follows keys into objects. It returns nil if one is missing.
func (v Value) Get(keys ...string) Value {
	if len(keys) == 0 {
		return v
	}
	for key, value := range v.Members() {
		if key.Is(keys[0]) {
			return value.Get(keys[1:]...)
		}
	}
	return nil
}

// String returns what a string says, and any other value as it is written.
func (v Value) String() string {
	if len(v) < 2 || v[0] != '"' {
		return string(v)
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	var text string
	if json.Unmarshal(v, &text) != nil {
		return string(v)
	}
	return text
}

// Uint returns a whole number, or else 0.
func (v Value) Uint() uint64 {
	n, _ := strconv.ParseUint(string(v), 10, 64)
	return n
}
