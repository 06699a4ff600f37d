package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Damage tells of the entries of a list that could not be read. The others hold all the same.
type Damage struct {
	Count int
	Place string // of the first
	Cause error
}

func (d *Damage) Error() string {
	if d.Count > 1 {
		return fmt.Sprintf("%s %v, and %d more cannot be read either", d.Place, d.Cause, d.Count-1)
	}
	return fmt.Sprintf("%s %v", d.Place, d.Cause)
}

// note takes the result of reading a line or an entry.
func (d *Damage) note(unit string, number int, cause error) {
	if cause == nil {
		return
	}
	if d.Count == 0 {
		d.Place, d.Cause = fmt.Sprint(unit, " ", number), cause
	}
	d.Count++
}

func (d *Damage) orNil() error {
	if d.Count == 0 {
		return nil
	}
	return d
}

// lines yields those that are neither blank nor a comment, with their numbers. Spreadsheets save a blank row as commas.
func lines(list []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		number := 0
		for line := range bytes.Lines(list) {
			number++
			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
			if len(bytes.TrimLeft(line, ",")) > 0 && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}

// cutField returns the first field of a line, without the quotes that a spreadsheet may have given it.
func cutField(line []byte) (field, rest []byte) {
	field, rest, _ = bytes.Cut(line, []byte(","))
	return bytes.Trim(field, " \t\""), rest
}

// A loader gathers all keys in one piece of memory.
type loader struct {
	*Set
	keys   []byte
	ends   []int
	scores []Entry
	damage Damage
}

// Load reads a list. The set is there even if there is an error, which is a [*Damage]. Of two entries for a
// value, the first holds.
func Load(d Declaration, list []byte) (*Set, error) {
	l := loader{Set: &Set{Declaration: d}}
	if d.Format == JSON {
		l.addDocument(list)
	} else {
		for number, line := range lines(list) {
			l.damage.note("line", number, l.addLine(line))
		}
	}
	l.entries = make(map[string]Entry, len(l.ends))
	keys := string(l.keys)
	for i, end := range slices.Backward(l.ends) {
		key, entry := keys[:end], Entry(i)
		if i > 0 {
			key = key[l.ends[i-1]:]
		}
		if l.scores != nil {
			entry = l.scores[i]
		}
		l.entries[key] = entry
		l.longest = max(l.longest, len(key))
	}
	return l.Set, l.damage.orNil()
}

var errNoScore = errors.New("has no score from 0 to 65535 after a comma")

func (l *loader) addLine(line []byte) error {
	if l.Format == JSONLines {
		return l.addObject(line)
	}
	value, rest := cutField(line)
	if !l.Scored {
		return l.addValue(value)
	}
	digits, _ := cutField(rest)
	score, err := strconv.ParseUint(string(digits), 10, 16)
	if err != nil {
		return errNoScore
	}
	if err := l.addValue(value); err != nil {
		return err
	}
	l.scores = append(l.scores, Entry(score))
	return nil
}

func (l *loader) addValue(text []byte) error {
	var ok bool
	if l.Type == String && l.Format != 0 { // JSON needs no base64
		l.keys, ok = append(l.keys, text...), len(text) > 0
	} else {
		l.keys, ok = l.Type.appendKey(l.keys, text)
	}
	if !ok {
		return errors.New("is not " + l.Type.form())
	}
	l.ends = append(l.ends, len(l.keys))
	return nil
}

func (l *loader) addDocument(document []byte) {
	var objects []json.RawMessage
	if err := json.Unmarshal(document, new(json.RawMessage)); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += bytes.Count(document[:min(int(syntax.Offset), len(document))], []byte("\n"))
		}
		l.damage.note("line", line, fmt.Errorf("is not JSON (%w), so none of the list is read", err))
		return
	}
	if json.Unmarshal(member(document, l.ArrayKey), &objects) != nil {
		l.damage = Damage{1, "the list", fmt.Errorf("has no array at array_key %q", l.ArrayKey)}
	}
	for i, object := range objects {
		l.damage.note("entry", i+1, l.addObject(object))
	}
}

func (l *loader) addObject(object []byte) error {
	var value string
	if json.Unmarshal(member(object, l.ValueKey), &value) != nil || value == "" {
		return fmt.Errorf("is no JSON object with a string at %q", l.ValueKey)
	}
	if err := l.addValue([]byte(value)); err != nil {
		return err
	}
	if l.RemoveKey {
		object = without(object, l.ValueKey)
	}
	l.contexts = append(l.contexts, strings.ToValidUTF8(string(object), "\ufffd"))
	return nil
}

type members = map[string]json.RawMessage

// member returns the value at a path, or nil. A key may itself have dots.
func member(value json.RawMessage, path string) json.RawMessage {
	var object members
	switch {
	case path == "":
		return value
	case json.Unmarshal(value, &object) != nil:
		return nil
	case object[path] != nil:
		return object[path]
	}
	key, rest, _ := strings.Cut(path, ".")
	return member(object[key], rest)
}

// without returns an object without the member at a path, which it has.
func without(value json.RawMessage, path string) json.RawMessage {
	var object members
	_ = json.Unmarshal(value, &object) // member has read it
	if key, rest, _ := strings.Cut(path, "."); object[path] == nil && rest != "" {
		object[key] = without(object[key], rest)
	} else {
		delete(object, strings.TrimSuffix(path, "."))
	}
	value, _ = json.Marshal(object) // all its members are JSON
	return value
}
