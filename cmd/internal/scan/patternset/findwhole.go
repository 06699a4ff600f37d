package patternset

import (
	"bytes"

	"github.com/pinspot/pinspot/internal/ioc"
)

func (f *Finder) takeWhole(o Occurrence) {
	r := f.set.rules[o.Pattern]
	isTooEarly := f.view == nil && f.cut+o.End <= f.query.From
	if isTooEarly || f.view != nil && r&isIndicator == 0 {
		return
	}
	verdict := f.judge.Verdict(r.kind(), o.Start, o.End)
	switch {
	case verdict == ioc.PartOfOther || r.kind() == ioc.Domain && f.isAllowed(o):
		return
	case r.kind() == ioc.Hash && ioc.IsPadded(f.text, o.Start, o.End):
		o.Form |= ioc.Padded
	}
	f.add(o, verdict)
}

func (f *Finder) isAllowed(name Occurrence) bool {
	if len(f.set.allowed.domains) == 0 {
		return false
	}
	f.lower = appendLower(f.lower[:0], f.text[ioc.NameStart(f.text, name.Start):name.End])
	return f.set.allowed.domains.covers(f.lower)
}

// takeWide takes an indicator beyond ASCII in UTF-16. Within one script the two orders differ only
// in where they start, so the commoner one is preferred.
func (f *Finder) takeWide(o Occurrence, order role) {
	found := f.text[o.Start:o.End]
	low := 0
	o.Form = ioc.UTF16LE
	if order == bigEndian {
		low = 1
		o.Form = ioc.UTF16BE
		if isAlsoLittleEndian(found, f.text[o.End:]) {
			return
		}
	}
	extends := func(unit int) bool {
		return unit >= 0 && unit+1 < len(f.text) && f.text[unit+1-low] == 0 && ioc.IsLabelByte(f.text[unit+low])
	}
	if f.set.rules[o.Pattern].kind() == ioc.Other || !extends(o.Start-2) && !extends(o.End) {
		f.add(o, ioc.Alone)
	}
}

func isAlsoLittleEndian(found, after []byte) bool {
	for at := 2; at < len(found); at += 2 {
		if found[at] != found[0] {
			return false
		}
	}
	return bytes.HasPrefix(after, found[:1])
}
