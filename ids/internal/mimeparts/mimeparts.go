// Package mimeparts takes the files out of mail and of forms.
//
// It is as lenient as mail programs and web servers are, which Go's own packages are not. Where those programs
// differ, it gives each reading.
package mimeparts

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Events are what a protocol calls the faults that can be met here.
type Events struct{ Header, Structure, Base64, QuotedPrintable *app.Event }

// NewMailEvents returns those of a protocol that carries mail.
func NewMailEvents() *Events {
	return &Events{
		Header:          &app.Event{Name: "mime_malformed_msg"},
		Structure:       &app.Event{Name: "mime_parse_failed"},
		Base64:          &app.Event{Name: "mime_invalid_base64"},
		QuotedPrintable: &app.Event{Name: "mime_invalid_qp"},
	}
}

// List returns them for a Protocol.
func (e *Events) List() []*app.Event {
	return []*app.Event{e.Header, e.Structure, e.Base64, e.QuotedPrintable}
}

// What the work costs.
const (
	entityCost    = 1500
	headerCost    = 40 // for each byte
	searchCost    = 2  // for each byte that is searched for a boundary
	delimiterCost = 60
)

// Message returns the Splitter of a mail message.
func Message(events *Events) app.Splitter { return ObservedMessage(events, nil) }

// Window returns how much of a mail rules get. Each attachment has its own limit, so it is all that is within the depth.
func Window(settings setting.Values) int {
	return min(settings.Int(setting.StreamDepth), limit.LargestBody)
}

// Form returns the Splitter of a body with the given Content-Type.
func Form(contentType string, events *Events) app.Splitter {
	return func(u *app.Unpacking, form []byte) iter.Seq[app.Entry] {
		return func(yield func(app.Entry) bool) {
			w := walker{Unpacking: u, events: events, yield: yield, isForm: true}
			if w.Spend(headerCost * limit.Work(len(contentType))) {
				w.multipart(&header{kind: contentType}, form, place{})
			}
		}
	}
}

type walker struct {
	*app.Unpacking
	events   *Events
	yield    func(app.Entry) bool
	observer Observer // may be nil
	isForm   bool
	stopped  bool
}

// A place is where an entity lies.
type place struct {
	inFile     bool
	depth      int
	inDigest   bool // so it is a message unless it says otherwise
	incomplete bool
	endsMail   bool // no delimiter follows it
	isOther    bool // it is in a less likely reading
}

// nth returns the place for one of several readings, of which the first is the likeliest.
func (at place) nth(reading int) place {
	at.isOther = at.isOther || reading > 0
	return at
}

func (w *walker) entity(entity []byte, at place) {
	if at.depth > limit.MaxLayers {
		w.Hit(limit.Layers)
		if w.observer != nil {
			w.observer.TooDeep()
		}
		return
	}
	if w.stopped || !w.Spend(entityCost) {
		return
	}
	h, bodies := splitEntity(entity)
	headerSize := len(entity)
	if len(bodies) > 0 {
		headerSize -= len(bodies[0])
	}
	if !w.Spend(headerCost * limit.Work(headerSize)) {
		return
	}
	w.raiseUnless(!h.isOdd, w.events.Header)
	names := w.namesIn(&h)
	if w.isObserved(at) {
		e := Entity{Header: entity[:headerSize], Boundaries: Parameter(h.kind, "boundary")}
		if len(names) > 0 {
			e.Name = names[0]
		}
		w.observer.Entity(e)
	}
	for i, body := range bodies {
		w.body(&h, names, body, at.nth(i))
	}
}

func (w *walker) namesIn(h *header) []string {
	if w.isForm {
		return Parameter(h.disposition, "filename")
	}
	return h.names(w.ForHook)
}

func (w *walker) body(h *header, names []string, body []byte, at place) {
	isFile := len(names) > 0 || !w.isForm && h.isAttachment()
	isMultipart := h.is("multipart/")
	isMessage := h.is("message/") || at.inDigest && h.kind == ""
	wanted := w.Limit
	switch {
	case isMultipart || isMessage:
		wanted = len(body)
	case !isFile && !w.ForHook:
		if w.isObserved(at) {
			w.observeText(h, body)
		}
		return
	}
	if at.endsMail && !isMultipart && !isMessage && !h.isEncoded() {
		body = withoutLineEnd(body) // Suricata leaves it out here as it does before a delimiter, and hashes must agree
	}
	readings := w.decode(h.encoding, body, wanted)
	if isMessage && strings.Contains(h.encoding, "base64") && startsWithField(body) {
		slices.Reverse(readings) // the last is the body as it is
	}
	for i, data := range readings {
		at := at.nth(i)
		hasParts := isMultipart && w.multipart(h, data, at)
		if isFile || w.ForHook && !hasParts && !isMessage {
			w.emit(app.Entry{Names: names, Data: data, Incomplete: at.incomplete, IsOther: at.isOther, IsInner: at.inFile})
		}
		switch {
		case isMessage:
			w.entity(data, place{depth: at.depth + 1, incomplete: at.incomplete, endsMail: at.endsMail, isOther: at.isOther, inFile: at.inFile || isFile})
		case !hasParts && w.isObserved(at):
			w.observeContent(h, body, data)
		}
	}
}

func (w *walker) emit(part app.Entry) {
	if !w.stopped {
		w.stopped = !w.yield(part)
	}
}

// multipart goes through the parts under each boundary that a header names, and reports whether there were any.
func (w *walker) multipart(h *header, body []byte, at place) (found bool) {
	inner := place{inFile: at.inFile, depth: at.depth + 1, inDigest: h.is("multipart/digest"), isOther: at.isOther}
	boundaries := Parameter(h.kind, "boundary")
	for _, boundary := range boundaries {
		if w.parts(body, boundary, inner) {
			found = true
			inner.isOther = true
		}
	}
	w.raiseUnless(found && len(boundaries) == 1, w.events.Structure)
	if found {
		return true
	}
	// However the header is read, the first line that looks like a delimiter is the best guess.
	_, line, ok := bytes.Cut(body, []byte("--"))
	line, _, _ = bytes.Cut(line, []byte("\n"))
	return ok && w.parts(body, string(bytes.TrimSpace(line)), inner)
}

// parts does not stop at a closing delimiter, since not all programs do.
func (w *walker) parts(body []byte, boundary string, at place) (found bool) {
	if !w.Spend(searchCost * limit.Work(len(body))) {
		return false
	}
	marker := []byte("--" + boundary)
	isOpen := false
	for {
		before, after, kind := w.cutDelimiter(body, marker)
		at.incomplete = kind == noDelimiter
		if isOpen {
			w.entity(before, at)
		}
		if kind == noDelimiter {
			return found
		}
		isOpen = kind == opening
		found = found || isOpen
		body = after
	}
}

type delimiter uint8

const (
	noDelimiter delimiter = iota
	opening
	closing
)

// cutDelimiter cuts around the first line that is the marker, perhaps with two dashes and with blanks.
func (w *walker) cutDelimiter(body, marker []byte) (before, after []byte, kind delimiter) {
	for from := 0; w.Spend(delimiterCost + limit.Work(len(marker))); from++ {
		at := bytes.Index(body[from:], marker)
		if at < 0 {
			break
		}
		from += at
		before = body[:from]
		rest, isClosing := bytes.CutPrefix(body[from+len(marker):], []byte("--"))
		if from > 0 && before[from-1] != '\n' && before[from-1] != '\r' {
			continue
		}
		after, endsLine := cutLineEnd(bytes.TrimLeft(rest, " \t"))
		before = withoutLineEnd(before)
		switch {
		case endsLine && isClosing:
			return before, after, closing
		case endsLine:
			return before, after, opening
		}
	}
	return body, nil, noDelimiter
}
