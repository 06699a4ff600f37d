package eve

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A Context is what a protocol says of a transaction. The zero value says nothing.
type Context struct {
	Protocol string // the key under which it stands
	app.Record
}

// Walk calls visit with the path and the text of each value that the log would have, in the log's order.
// It stops when visit returns false, and then returns false too.
func (c *Context) Walk(visit func(path, value string) bool) bool {
	for key, record := range c.all {
		if !walk(key, reflect.ValueOf(record), visit) {
			return false
		}
	}
	return true
}

// all yields the record and its companion, with their keys.
func (c *Context) all(yield func(string, app.Record) bool) {
	if c.Record == nil || !yield(c.Protocol, c.Record) {
		return
	}
	if accompanied, ok := c.Record.(app.Accompanied); ok {
		if key, other := accompanied.Companion(); other != nil {
			yield(key, other)
		}
	}
}

func walk(path string, value reflect.Value, visit func(path, value string) bool) bool {
	switch value.Kind() {
	case reflect.Pointer:
		return value.IsNil() || walk(path, value.Elem(), visit)
	case reflect.Struct:
		return walkStruct(path, value, visit)
	case reflect.Map:
		return walkMap(path, value, visit)
	case reflect.Slice:
		for i := range value.Len() {
			if !walk(path, value.Index(i), visit) {
				return false
			}
		}
		return true
	default:
		return visit(path, fmt.Sprint(value))
	}
}

func walkStruct(path string, value reflect.Value, visit func(path, value string) bool) bool {
	for field, member := range value.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		isLeftOut := strings.HasPrefix(options, "omit") && member.IsZero()
		if !isLeftOut && !walk(path+"."+name, member, visit) {
			return false
		}
	}
	return true
}

func walkMap(path string, value reflect.Value, visit func(path, value string) bool) bool {
	keys := value.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		if !walk(path+"."+key.String(), value.MapIndex(key), visit) {
			return false
		}
	}
	return true
}
