package patternset

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/match"
)

// The tables of version 1 are, in order: the traits, a byte each; the number of patterns; a byte for
// each entry, which has its kind and the bits below; the pattern of each entry that is only an end;
// the id of each entry; the index of each pattern's label; and the labels. The first entry of a
// pattern is the pattern. Either list of numbers is empty if it would say nothing.
const (
	exactPathV1 = 0x10
	tailOnlyV1  = 0x20
	rawBytesV1  = 0x40
)

type tablesV1 struct {
	Traits
	count        int
	entries      []byte
	whole        map[int][]byte
	ids, labelOf []uint32
	labels       []string
}

func (t *tablesV1) decode(data []byte, entries int) bool {
	d := decoder{data: data}
	d.fixed(binary.Decode(d.data, binary.LittleEndian, &t.Traits))
	t.count = int(d.upTo(uint64(entries)))
	t.entries = d.text()
	t.whole = map[int][]byte{}
	for entry, b := range t.entries {
		if b&tailOnlyV1 != 0 {
			t.whole[entry] = d.text()
			d.failed = d.failed || len(t.whole[entry]) == 0
		}
	}
	t.ids = d.numbers()
	t.labelOf = d.numbers()
	t.labels = d.strings()
	hasIDs := t.ids == nil && t.count == entries || len(t.ids) == entries && allBelow(t.ids, t.count)
	hasLabels := t.labelOf == nil || len(t.labelOf) == t.count && allBelow(t.labelOf, len(t.labels))
	return d.isDone() && len(t.entries) == entries && hasIDs && hasLabels &&
		!slices.ContainsFunc(t.entries, func(b byte) bool { return rule(b).kind() > ioc.Email })
}

// fromVersion1 compiles the patterns anew, since an indicator had other entries then.
func fromVersion1(data []byte, matcher *match.Matcher) (*Set, error) {
	var t tablesV1
	if !t.decode(data, matcher.Len()) {
		return nil, errCorrupt
	}
	// Version 1 does not say whether free text came from a feed. Beside indicators it is taken for one.
	hasIndicators := t.labelOf != nil || slices.ContainsFunc(t.entries, func(b byte) bool { return rule(b).kind() != ioc.Other })
	l := newList(Options{})
	l.set.Traits = t.Traits
	l.reserve(t.count)
	for entry, b := range t.entries {
		id := entry
		if t.ids != nil {
			id = int(t.ids[entry])
		}
		if id < len(l.texts) {
			continue
		}
		pattern := matcher.Pattern(entry)
		if b&tailOnlyV1 != 0 {
			pattern.Bytes = t.whole[entry]
		}
		var label string
		if t.labelOf != nil {
			label = t.labels[t.labelOf[id]]
		}
		l.add(pattern.Bytes, ruleFromVersion1(b, pattern, hasIndicators), label, "")
	}
	return l.compile()
}

func ruleFromVersion1(b byte, pattern match.Pattern, hasIndicators bool) (r rule) {
	kind := rule(b).kind()
	if pattern.IgnoreCase && (kind == ioc.Other || kind == ioc.URL && b&exactPathV1 == 0) {
		r = ignoresCase
	}
	switch {
	case b&rawBytesV1 != 0:
		return r | rawBytes
	case !hasIndicators:
		return r
	case kind == ioc.Other || kind == ioc.URL: // as a network was, and IPv6 with a port
		now := ioc.Parse(bytes.Clone(pattern.Bytes))
		if bytes.Equal(now.Value, pattern.Bytes) && (now.Kind == ioc.Network || now.Kind == ioc.IPv6) {
			kind = now.Kind
		}
	}
	return r | isIndicator | rule(kind)
}
