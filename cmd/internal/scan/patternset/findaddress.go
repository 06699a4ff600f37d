package patternset

import (
	"bytes"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
)

// takeAddress takes an address that may be in the set's table.
func (f *Finder) takeAddress(start, end int, address netset.Address) {
	for r := range f.set.networks.Holding(address) {
		o := Occurrence{Start: start, End: end, Pattern: int(r.ID)}
		if f.set.rules[r.ID].kind() == ioc.Network {
			f.takeInNetwork(o)
		} else {
			f.takeAddressOf(o)
		}
		if f.isFull() || f.view == nil && f.options.OneALine && f.hasSureHitAt(end) {
			return
		}
	}
}

func (f *Finder) hasSureHitAt(end int) bool {
	n := len(f.found)
	return n > 0 && f.found[n-1].End == end+f.cut && !f.found[n-1].IsDoubtful
}

// takeInNetwork makes the hit the whole network where the text names that.
func (f *Finder) takeInNetwork(o Occurrence) {
	verdict := f.judge.Verdict(ioc.Network, o.Start, o.End)
	if verdict == ioc.PartOfOther {
		return
	}
	network := f.set.Text(o.Pattern)
	if f.holdsAt(o.Start, network) {
		o.End = o.Start + len(network)
	} else {
		o.Form = ioc.InNetwork
	}
	f.add(o, verdict)
}

// takeAddressOf takes the address of an indicator that may have a port, or another notation.
func (f *Finder) takeAddressOf(o Occurrence) {
	verdict := f.judge.Verdict(ioc.Network, o.Start, o.End)
	if verdict == ioc.PartOfOther {
		return
	}
	wanted := ioc.Split(f.set.Text(o.Pattern))
	if !bytes.EqualFold(f.text[o.Start:o.End], wanted.Address()) {
		o.Form = ioc.OtherNotation
	}
	if len(wanted.Port) == 0 {
		f.add(o, verdict)
		return
	}
	start, end := o.Start, o.End
	if bytes.HasSuffix(f.text[:start], []byte{'['}) && bytes.HasPrefix(f.text[end:], []byte{']'}) {
		start--
		end++
	}
	port := ioc.PortAt(f.text[end:])
	if bytes.Equal(port, wanted.Port) {
		o.Start = start
		o.End = end + len(port)
	} else {
		o.Form |= ioc.NoPort
		verdict = min(verdict, withoutItsPort(port))
	}
	f.add(o, verdict)
}

// withoutItsPort judges a host that has this after it, in place of the indicator's port.
func withoutItsPort(port []byte) ioc.Verdict {
	if len(port) > 0 {
		return ioc.Doubtful
	}
	return ioc.Alone
}

// holdsAt reports whether the text has this, which ends in a number, at start.
func (f *Finder) holdsAt(start int, value []byte) bool {
	end := start + len(value)
	return end <= len(f.text) && bytes.EqualFold(f.text[start:end], value) && (end == len(f.text) || f.text[end]-'0' > 9)
}
