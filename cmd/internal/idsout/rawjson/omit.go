package rawjson

import (
	"slices"
	"strings"
)

// Omissions are members to leave out. The zero value has none.
type Omissions []omission

type omission struct {
	key    string
	within Omissions // nil if the whole member goes
}

// Omit takes dotted paths, which lead through each item of a list.
func Omit(paths ...string) (o Omissions) {
	for _, path := range paths {
		o = o.with(path)
	}
	return o
}

func (o Omissions) with(path string) Omissions {
	key, rest, isNested := strings.Cut(path, ".")
	at := slices.IndexFunc(o, func(known omission) bool { return known.key == key })
	switch {
	case at < 0 && isNested:
		return append(o, omission{key, Omit(rest)})
	case at < 0:
		return append(o, omission{key: key})
	case !isNested:
		o[at].within = nil
	case o[at].within != nil:
		o[at].within = o[at].within.with(rest)
	}
	return o
}

// Append appends what is left of a value.
func (o Omissions) Append(dst []byte, v Value) []byte {
	switch {
	case len(o) > 0 && v.IsObject():
		return o.appendObject(dst, v)
	case len(o) > 0 && v.IsList():
		dst = append(dst, '[')
		for item := range v.Items() {
			dst = o.Append(appendComma(dst), item)
		}
		return append(dst, ']')
	}
	return append(dst, v...)
}

func (o Omissions) appendObject(dst []byte, v Value) []byte {
	dst = append(dst, '{')
	for key, value := range v.Members() {
		within, isKept := o.find(key)
		if isKept {
			dst = append(appendComma(dst), key...)
			dst = within.Append(append(dst, ':'), value)
		}
	}
	return append(dst, '}')
}

func (o Omissions) find(key Value) (within Omissions, isKept bool) {
	for _, known := range o {
		if key.Is(known.key) {
			return known.within, known.within != nil
		}
	}
	return nil, true
}

func appendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}
