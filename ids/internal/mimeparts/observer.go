package mimeparts

import (
	"iter"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// An Observer hears what the likeliest reading of a mail holds, beside its files.
type Observer interface {
	// Entity is for the mail itself, which comes first, and for each part of it.
	Entity(e Entity)

	// Content is for an entity that has no parts. It has the body as it was sent, and decoded.
	Content(raw, decoded []byte, isEncoded bool)

	// TooDeep says that an entity was not opened.
	TooDeep()
}

// An Entity is the start of a mail or of a part.
type Entity struct {
	Header     []byte
	Name       string // as it is written, or ""
	Boundaries []string
}

// ObservedMessage is like Message. Each time that rules are shown the mail, it has a new Observer.
func ObservedMessage(events *Events, newObserver func(*app.Unpacking) Observer) app.Splitter {
	return func(u *app.Unpacking, message []byte) iter.Seq[app.Entry] {
		return func(yield func(app.Entry) bool) {
			w := walker{Unpacking: u, events: events, yield: yield}
			if newObserver != nil && u.IsForRules() {
				w.observer = newObserver(u)
			}
			w.entity(message, place{endsMail: true})
		}
	}
}

func (w *walker) isObserved(at place) bool { return w.observer != nil && !at.isOther }

// observeText decodes a body that is no file. Mail programs forgive its faults, so they raise no event.
func (w *walker) observeText(h *header, body []byte) {
	events := w.events
	w.events = new(Events)
	w.observeContent(h, body, w.decode(h.encoding, body, len(body))[0])
	w.events = events
}

func (w *walker) observeContent(h *header, raw, decoded []byte) {
	if w.Spend(searchCost * limit.Work(len(raw)+len(decoded))) {
		w.observer.Content(raw, decoded, h.isEncoded())
	}
}

// names returns each that a mail program might give a file. For the log, the first is the one that Suricata takes: that of
// the first field that has any, with its encoded words as they are. The hook gets the likeliest first.
func (h *header) names(forHook bool) []string {
	disposed, typed := Parameter(h.disposition, "filename"), Parameter(h.kind, "name")
	first := disposed
	if len(disposed) == 0 || len(typed) > 0 && h.kindIsFirst {
		first = typed
	}
	if forHook || len(first) == 0 {
		return distinct(slices.Concat(disposed, typed))
	}
	written := first[0]
	if len(first) > 1 && decodeWords(first[1]) == first[0] {
		written = first[1]
	}
	return distinct(slices.Concat([]string{written}, disposed, typed))
}
