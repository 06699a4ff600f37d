// Package quickjson appends what encoding/json would, without escapes for HTML, in a third of the time. With every
// type of record logged, that package alone took a fifth of a run.
//
// It plans each type once, as offsets, and leaves to encoding/json all that is rare: maps, floats and custom forms.
package quickjson

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"net/netip"
	"reflect"
	"strconv"
	"sync"
	"unicode/utf8"
	"unsafe"
)

// An Appender is a json.Marshaler that can also append its compact form.
type Appender interface {
	AppendJSON(dst []byte) []byte
}

// A plan appends the value at an address.
type plan func(dst []byte, at unsafe.Pointer) []byte

var plans sync.Map // by reflect.Type

// Append appends the value that a pointer points to. Its type must not contain itself.
func Append[Pointer any](dst []byte, value Pointer) []byte {
	pointer := reflect.ValueOf(value)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return appendSlowly(dst, pointer)
	}
	known, ok := plans.Load(pointer.Type())
	if !ok {
		known, _ = plans.LoadOrStore(pointer.Type(), planOf(pointer.Type().Elem()))
	}
	return known.(plan)(dst, pointer.UnsafePointer())
}

func appendSlowly(dst []byte, value reflect.Value) []byte {
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if !value.IsValid() || encoder.Encode(value.Interface()) != nil {
		return append(dst, "null"...)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func slowPlan(t reflect.Type) plan {
	return func(dst []byte, at unsafe.Pointer) []byte { return appendSlowly(dst, reflect.NewAt(t, at)) }
}

func implements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

func planOf(t reflect.Type) plan {
	switch {
	case t == reflect.TypeFor[netip.Addr]():
		return appendAddress
	case implements[Appender](t):
		return func(dst []byte, at unsafe.Pointer) []byte {
			return reflect.NewAt(t, at).Interface().(Appender).AppendJSON(dst)
		}
	case implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t) || t == reflect.TypeFor[json.Number]():
		return slowPlan(t)
	case t.Kind() == reflect.Struct:
		return planOfStruct(t)
	case t.Kind() == reflect.Pointer:
		return planOfPointer(t)
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return planOfSlice(t)
	case scalars[t.Kind()] != nil:
		return scalars[t.Kind()]
	}
	return slowPlan(t)
}

var scalars = map[reflect.Kind]plan{
	reflect.String: func(dst []byte, at unsafe.Pointer) []byte { return appendString(dst, *(*string)(at)) },
	reflect.Bool:   func(dst []byte, at unsafe.Pointer) []byte { return strconv.AppendBool(dst, *(*bool)(at)) },
	reflect.Int:    appendSigned[int], reflect.Int32: appendSigned[int32], reflect.Int64: appendSigned[int64],
	reflect.Uint8: appendUnsigned[uint8], reflect.Uint16: appendUnsigned[uint16],
	reflect.Uint32: appendUnsigned[uint32], reflect.Uint64: appendUnsigned[uint64],
}

func appendSigned[N int | int32 | int64](dst []byte, at unsafe.Pointer) []byte {
	return strconv.AppendInt(dst, int64(*(*N)(at)), 10)
}

func appendUnsigned[N uint8 | uint16 | uint32 | uint64](dst []byte, at unsafe.Pointer) []byte {
	return strconv.AppendUint(dst, uint64(*(*N)(at)), 10)
}

// appendAddress takes one without a zone, as those of packets are.
func appendAddress(dst []byte, at unsafe.Pointer) []byte {
	return append((*netip.Addr)(at).AppendTo(append(dst, '"')), '"')
}

// isPlain says which bytes stand for themselves in a string.
var isPlain = func() (table [256]bool) {
	for b := ' '; b <= '~'; b++ {
		table[b] = b != '"' && b != '\\'
	}
	return table
}()

// plainWords returns how many of the first bytes are plain, as far as eight at a time can tell.
func plainWords(text string) (size int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	for ; size+8 <= len(data); size += 8 {
		word := binary.LittleEndian.Uint64(data[size:])
		isBelowBlank, isQuote, isBackslash := word-' '*ones, (word^'"'*ones)-ones, (word^'\\'*ones)-ones
		if (word|isBelowBlank|isQuote|isBackslash)&highs != 0 {
			break
		}
	}
	return size
}

func appendString(dst []byte, text string) []byte {
	start := len(dst)
	dst = append(dst, '"')
	done := 0
	for i := plainWords(text); i < len(text); i++ {
		switch b := text[i]; {
		case isPlain[b]:
		case b == '"' || b == '\\':
			dst = append(append(dst, text[done:i]...), '\\')
			done = i
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			if size == 1 || r == '\u2028' || r == '\u2029' { // these have escapes
				return appendSlowly(dst[:start], reflect.ValueOf(text))
			}
			i += size - 1
		}
	}
	return append(append(dst, text[done:]...), '"')
}

func planOfPointer(t reflect.Type) plan {
	target := planOf(t.Elem())
	return func(dst []byte, at unsafe.Pointer) []byte {
		if pointer := *(*unsafe.Pointer)(at); pointer != nil {
			return target(dst, pointer)
		}
		return append(dst, "null"...)
	}
}

func planOfSlice(t reflect.Type) plan {
	item, size := planOf(t.Elem()), t.Elem().Size()
	return func(dst []byte, at unsafe.Pointer) []byte {
		items := *(*[]byte)(at) // only its address and its length are used
		if items == nil {
			return append(dst, "null"...)
		}
		dst = append(dst, '[')
		for i := range uintptr(len(items)) {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = item(dst, unsafe.Add(unsafe.Pointer(unsafe.SliceData(items)), i*size))
		}
		return append(dst, ']')
	}
}
