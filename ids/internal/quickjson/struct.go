package quickjson

import (
	"cmp"
	"net/netip"
	"reflect"
	"strings"
	"unsafe"
)

// A member is a field of a struct.
type member struct {
	offset uintptr
	key    string // with the comma before it and the colon after; empty for a pointer whose members are the struct's own
	plan   plan

	// It is left out if so many of its bytes from an offset are zero, or if a test says so.
	zeroAt, zeroBytes uintptr
	isEmpty           func(at unsafe.Pointer) bool
}

type members []member

const wordSize = unsafe.Sizeof(uintptr(0))

func planOfStruct(t reflect.Type) plan {
	all, ok := membersOf(t, map[string]bool{})
	if !ok {
		return slowPlan(t)
	}
	return func(dst []byte, at unsafe.Pointer) []byte {
		start := len(dst)
		dst = all.append(dst, at)
		if len(dst) == start {
			return append(dst, "{}"...)
		}
		dst[start] = '{'
		return append(dst, '}')
	}
}

// membersOf fails where two members have one name, since encoding/json has its own rules for that.
func membersOf(t reflect.Type, taken map[string]bool) (all members, ok bool) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			embedded, ok := embeddedMembers(field, taken)
			if !ok {
				return nil, false
			}
			all = append(all, embedded...)
		case name == "-" || !field.IsExported() && !field.Anonymous:
		case taken[cmp.Or(name, field.Name)] || options != "" && options != "omitempty" && options != "omitzero":
			return nil, false
		default:
			name = cmp.Or(name, field.Name)
			taken[name] = true
			m := member{offset: field.Offset, key: `,"` + name + `":`, plan: planOf(field.Type)}
			m.omit(field.Type, options)
			all = append(all, m)
		}
	}
	return all, true
}

func embeddedMembers(field reflect.StructField, taken map[string]bool) (members, bool) {
	switch t := field.Type; {
	case t.Kind() == reflect.Struct:
		inner, ok := membersOf(t, taken)
		for i := range inner {
			inner[i].offset += field.Offset
		}
		return inner, ok
	case t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct:
		inner, ok := membersOf(t.Elem(), taken)
		follow := func(dst []byte, at unsafe.Pointer) []byte { return inner.append(dst, *(*unsafe.Pointer)(at)) }
		return members{{offset: field.Offset, plan: follow, zeroBytes: t.Size()}}, ok
	}
	return nil, false
}

func (m *member) omit(t reflect.Type, option string) {
	switch kind := t.Kind(); {
	case option == "":
	case kind == reflect.String || kind == reflect.Slice && option == "omitempty":
		m.zeroAt, m.zeroBytes = wordSize, wordSize // the length follows the address
	case kind == reflect.Pointer || scalars[kind] != nil:
		m.zeroBytes = t.Size()
	case t == reflect.TypeFor[netip.Addr]() && option == "omitzero":
		m.isEmpty = func(at unsafe.Pointer) bool { return !(*netip.Addr)(at).IsValid() }
	case option == "omitempty" && (kind == reflect.Map || kind == reflect.Array):
		m.isEmpty = func(at unsafe.Pointer) bool { return reflect.NewAt(t, at).Elem().Len() == 0 }
	case option == "omitzero" || kind != reflect.Struct:
		m.isEmpty = func(at unsafe.Pointer) bool { return reflect.NewAt(t, at).Elem().IsZero() }
	}
}

func isZero(at unsafe.Pointer, size uintptr) bool {
	switch size {
	case 8:
		return *(*uint64)(at) == 0
	case 4:
		return *(*uint32)(at) == 0
	case 2:
		return *(*uint16)(at) == 0
	case 1:
		return *(*uint8)(at) == 0
	}
	return false
}

func (all members) append(dst []byte, base unsafe.Pointer) []byte {
	for i := range all {
		m := &all[i]
		at := unsafe.Add(base, m.offset)
		if !isZero(unsafe.Add(at, m.zeroAt), m.zeroBytes) && (m.isEmpty == nil || !m.isEmpty(at)) {
			dst = m.plan(append(dst, m.key...), at)
		}
	}
	return dst
}
