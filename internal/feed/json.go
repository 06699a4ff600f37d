package feed

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// maxDepth bounds JSON, XML and STIX patterns. MISP's events, the deepest feeds, reach about 15.
const maxDepth = 64

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

const errNoIndicators notFeed = "JSON in which no key is known to hold indicators (--ioc-column chooses one)"

// afterComments returns text from its first line that is neither blank nor a comment.
func afterComments(text []byte) []byte {
	for {
		text = bytes.TrimLeft(text, " \t\r\n")
		if !isComment(text) {
			return text
		}
		_, text, _ = bytes.Cut(text, []byte{'\n'})
	}
}

// isJSON tells it from a list that opens with the likes of {GUID}, [2001:db8::1] or [Adblock].
func isJSON(text []byte) bool {
	text = afterComments(text)
	if !hasPrefix(text, "{", "[") {
		return false
	}
	return hasPrefix(bytes.TrimLeft(text[1:], " \t"), `"`, "'", "{", "[", "}", "]", "\r", "\n")
}

// A document is the state of the reader of JSON.
type document struct {
	*parser
	text   []byte
	offset int // of the place that line is the line of
	stix   []jsonValue
	// hasStrings tells a file of another kind from an empty answer.
	hasStrings bool
}

// readJSON reads one value or several, as in JSON lines.
func (p *parser) readJSON(text []byte) error {
	d := document{parser: p, text: text}
	p.line = 1
	explained := p.notes() - p.doubts[isUnreadKey].count
	var values []jsonValue
	for rest := afterComments(text); len(rest) > 0; {
		size, depth := measureJSON(rest)
		err := d.check(rest[:size], depth)
		if err != nil {
			return fmt.Errorf("line %d: %w", p.line, err)
		}
		values = append(values, rest[:size])
		rest = afterComments(skipJSONFiller(rest[size:]))
	}
	for _, value := range values {
		d.walk(value, scope{isList: len(values) > 1 || value.isArray(), isRoot: len(values) == 1 && value.isObject()})
	}
	d.addSTIX()
	if p.entries > 0 || !d.hasStrings || p.notes()-p.doubts[isUnreadKey].count > explained {
		return nil
	}
	if isMISPManifest(values[0]) {
		return errMISPIndex
	}
	return errNoIndicators
}

// check leaves the line at what is wrong.
func (d *document) check(value jsonValue, depth int) error {
	if depth > maxDepth {
		d.seek(value)
		return errTooDeep
	}
	if json.Valid(value) {
		return nil
	}
	err := json.Unmarshal(value, new(json.RawMessage))
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		d.seek(value[max(0, fault.Offset-1):])
	}
	return fmt.Errorf("damaged JSON: %w", err)
}

// seek moves the line to that of a value, which is a slice of the text.
func (d *document) seek(value jsonValue) {
	offset := cap(d.text) - cap(value)
	if offset >= d.offset {
		d.line += bytes.Count(d.text[d.offset:offset], []byte{'\n'})
	} else {
		d.line -= bytes.Count(d.text[offset:d.offset], []byte{'\n'})
	}
	d.offset = offset
}

// A scope is what the values around one say of it.
type scope struct {
	label   string
	isList  bool // of indicators, by its place or its key
	isRoot  bool // the file's only value, whose own members describe the feed
	isAside bool // under a key such as "references", where a URL is no indicator
}

func (d *document) walk(value jsonValue, s scope) {
	switch {
	case value.isString():
		d.hasStrings = true
		if s.isList {
			d.seek(value)
			d.addText(value.text(), s.label)
		}
	case value.isArray():
		d.walkArray(value, s)
	case value.isObject():
		d.seek(value)
		d.walkObject(value, s)
	}
}

func (d *document) walkArray(array jsonValue, s scope) {
	for element := range array.children() {
		if element.isArray() {
			d.addTuple(element, s)
		} else {
			d.walk(element, s)
		}
	}
}

func (d *document) walkObject(value jsonValue, s scope) {
	object := value.object()
	switch {
	case isSTIXObject(object):
		d.hasStrings = true
		d.stix = append(d.stix, value)
	case isMISPAttribute(object):
		d.addMISPAttribute(object, s.label, "")
	case isMISPEvent(object):
		d.addMISPEvent(object, s.label)
	default:
		d.addRecord(object, s)
	}
}
