package eve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A Context is what a protocol says of a transaction. The zero value says nothing.
type Context struct {
	Protocol string // the key under which it stands
	app.Record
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

// An Entry is what is left of a record in the log.
type Entry struct {
	Line []byte

	transaction [2]string // its keys
}

// Entry encodes the record, which must not change afterwards.
func (r *Record) Entry() Entry {
	e := Entry{Line: r.Line()}
	count := 0
	for key := range r.Context.all {
		e.transaction[count] = key
		count++
	}
	return e
}

// Walk calls visit with the path and the text of each value of the transaction, file, anomaly or statistics, in
// the log's order. It stops when visit returns false, and then returns false too.
func (e *Entry) Walk(visit func(path, value string) bool) bool {
	wanted := append([]string{"fileinfo", "anomaly", "stats"}, e.transaction[:]...)
	decoder := json.NewDecoder(bytes.NewReader(e.Line))
	decoder.UseNumber()
	_, _ = decoder.Token() // which opens it
	for decoder.More() {
		token, _ := decoder.Token()
		key := fmt.Sprint(token)
		if !slices.Contains(wanted, key) {
			_ = decoder.Decode(new(json.RawMessage))
		} else if !walk(key, decoder, visit) {
			return false
		}
	}
	return true
}

// walk visits the next value, which is well formed.
func walk(path string, decoder *json.Decoder, visit func(path, value string) bool) bool {
	token, _ := decoder.Token()
	opening, isNested := token.(json.Delim)
	if !isNested {
		return token == nil || visit(path, fmt.Sprint(token))
	}
	for decoder.More() {
		inner := path
		if opening == '{' {
			key, _ := decoder.Token()
			inner = fmt.Sprint(path, ".", key)
		}
		if !walk(inner, decoder, visit) {
			return false
		}
	}
	_, _ = decoder.Token() // which closes it
	return true
}
