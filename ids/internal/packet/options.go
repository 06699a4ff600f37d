package packet

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
)

// The options of IPv4 and of TCP share a layout, and these two kinds, which have neither a length nor a value.
const endOfOptions, noOperation = 0, 1

// The kinds of TCP option.
const (
	SegmentSizeOption = 2
	scaleOption       = 3
	sackPermitted     = 4
	SACKOption        = 5
	TimestampOption   = 8
	md5Option         = 19
	authOption        = 29
	fastOpenOption    = 34
	experiment1       = 253
	experiment2       = 254
)

// MaxWindowScale is the widest shift that TCP allows.
const MaxWindowScale = 14

// cutOption takes the first from a list of options, and reports false if its length is wrong.
func cutOption(list []byte) (option, rest []byte, ok bool) {
	switch {
	case list[0] == endOfOptions:
		return list[:1], nil, true
	case list[0] == noOperation:
		return list[:1], list[1:], true
	case len(list) < 2 || list[1] < 2 || int(list[1]) > len(list):
		return nil, list, false
	}
	return list[:list[1]], list[list[1]:], true
}

func findOption(list []byte, kind byte) (value []byte, found bool) {
	for len(list) > 0 {
		option, rest, ok := cutOption(list)
		if !ok {
			break
		}
		if option[0] == kind {
			return option[min(2, len(option)):], true
		}
		list = rest
	}
	return nil, false
}

// HasIPOption reports whether the IPv4 header has an option of the given type.
func (p *Packet) HasIPOption(kind byte) bool {
	if p.IsIPv6() {
		return false
	}
	_, found := findOption(p.Network[ipv4HeaderSize:], kind)
	return found
}

// HasIPOptions reports whether it has any.
func (p *Packet) HasIPOptions() bool { return !p.IsIPv6() && len(p.Network) > ipv4HeaderSize }

// TCPOption returns the value of a TCP packet's first option of a kind, or nil.
func (p *Packet) TCPOption(kind byte) []byte {
	value, _ := findOption(p.Transport[tcpHeaderSize:], kind)
	return value
}

// WindowScale returns the shift that a SYN offers, and whether it offers one.
func (p *Packet) WindowScale() (shift uint8, offered bool) {
	value := p.TCPOption(scaleOption)
	if len(value) != 1 {
		return 0, false
	}
	return min(value[0], MaxWindowScale), true
}

// AsksForFastOpen reports whether a TCP packet has that option, in its final or its experimental form.
func (p *Packet) AsksForFastOpen() bool {
	return p.TCPOption(fastOpenOption) != nil || isFastOpenExperiment(p.TCPOption(experiment1)) || isFastOpenExperiment(p.TCPOption(experiment2))
}

func isFastOpenExperiment(value []byte) bool {
	const experimentID = 0xf989
	return len(value) >= 2 && be.Uint16(value) == experimentID
}

// An optionForm is the lengths that an option may have. The zero value is for a kind that is not known.
type optionForm struct{ least, most, step uint8 }

func exactly(length uint8) optionForm { return optionForm{length, length, 1} }
func atLeast(length uint8) optionForm { return optionForm{length, math.MaxUint8, 1} }

func (f optionForm) allows(option []byte) bool {
	length := uint8(len(option))
	return length >= f.least && length <= f.most && (length-f.least)%f.step == 0
}

// optionKinds is a set of them.
type optionKinds [4]uint64

// add reports whether the kind is new.
func (s *optionKinds) add(kind byte) bool {
	word, bit := &s[kind/64], uint64(1)<<(kind%64)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

var tcpOptionForms = [256]optionForm{
	SegmentSizeOption: exactly(4), scaleOption: exactly(3), sackPermitted: exactly(2), SACKOption: {2, 34, 8}, TimestampOption: exactly(10),
	md5Option: exactly(18), authOption: atLeast(4), fastOpenOption: {2, 18, 2}, experiment1: {4, 12, 8}, experiment2: {4, 12, 8},
}

func (d *Decoder) checkTCPOptions(list []byte) {
	var seen optionKinds
	for len(list) > 1 {
		option, rest, ok := cutOption(list)
		if !ok {
			d.raise(anomaly.TCPOptionInvalidLength)
			return
		}
		list = rest
		kind, form := option[0], tcpOptionForms[option[0]]
		if kind >= experiment1 && isFastOpenExperiment(option[2:]) {
			kind = fastOpenOption
		}
		switch {
		case form == optionForm{}:
		case !form.allows(option):
			d.raise(anomaly.TCPOptionInvalidLength)
		case kind == md5Option || kind == authOption || kind >= experiment1: // these may be repeated
		case !seen.add(kind):
			d.raise(anomaly.TCPOptionDuplicate)
		case kind == scaleOption && option[2] > MaxWindowScale:
			d.raise(anomaly.TCPOptionScaleOverMax)
		}
	}
}

// The kinds of IPv4 option.
const (
	recordRoute        = 7
	quickStart         = 25
	internetTimestamp  = 68
	security           = 130
	looseRoute         = 131
	extendedSecurity   = 133
	commercialSecurity = 134
	streamID           = 136
	strictRoute        = 137
	routerAlert        = 148
)

// IPOptionNames has the names that the ipopts keyword uses.
var IPOptionNames = map[string]uint8{
	"eol": endOfOptions, "nop": noOperation, "rr": recordRoute, "qs": quickStart, "ts": internetTimestamp, "sec": security,
	"lsrr": looseRoute, "esec": extendedSecurity, "cipso": commercialSecurity, "satid": streamID, "ssrr": strictRoute, "rtralt": routerAlert,
}

var ipOptionForms = [256]optionForm{
	recordRoute: atLeast(3), looseRoute: atLeast(3), strictRoute: atLeast(3), quickStart: atLeast(8), internetTimestamp: atLeast(5),
	security: atLeast(3), extendedSecurity: atLeast(3), commercialSecurity: atLeast(10), streamID: exactly(4), routerAlert: exactly(4),
}

func (d *Decoder) checkIPv4Options(list []byte) {
	d.raiseIf(len(list)%8 != 0, anomaly.IPv4OptionPadRequired)
	var seen optionKinds
	for len(list) > 0 {
		option, rest, ok := cutOption(list)
		if !ok {
			d.raiseIf(len(list) == 1, anomaly.IPv4OptionEOLRequired)
			d.raiseIf(len(list) > 1, anomaly.IPv4OptionInvalidLength)
			return
		}
		list = rest
		switch form := ipOptionForms[option[0]]; {
		case option[0] <= noOperation:
		case form == optionForm{}:
			d.raise(anomaly.IPv4OptionInvalid)
		case !form.allows(option):
			d.raise(anomaly.IPv4OptionInvalidLength)
		case !isSoundIPOption(option):
			d.raise(anomaly.IPv4OptionMalformed)
		case !seen.add(option[0]):
			d.raise(anomaly.IPv4OptionDuplicate)
		}
	}
}

// isSoundIPOption looks into an option whose length is right.
func isSoundIPOption(option []byte) bool {
	const addressSize, stampsOnly, givenAddresses, ownAddresses = 4, 4, 3, 1
	// A pointer counts from 1, and is at an entry or just past the last.
	pointsAtEntry := func(first, entrySize int) bool {
		pointer := int(option[2])
		return pointer >= first && (pointer-first)%entrySize == 0 && pointer <= len(option)+1
	}
	switch option[0] {
	case recordRoute, looseRoute, strictRoute:
		return pointsAtEntry(4, addressSize)
	case internetTimestamp:
		if mode := option[3] & 15; mode == ownAddresses || mode == givenAddresses {
			return pointsAtEntry(5, addressSize+stampsOnly)
		}
		return pointsAtEntry(5, stampsOnly)
	case commercialSecurity:
		return areSecurityTags(option[6:])
	}
	return true
}

// areSecurityTags reports whether data is a list of CIPSO's tags. All but the free-form one start with a byte of padding.
func areSecurityTags(data []byte) bool {
	const leastSize, freeForm, knownTypes = 4, 7, 1<<1 | 1<<2 | 1<<5 | 1<<6 | 1<<7
	for len(data) >= leastSize {
		kind, size := data[0], int(data[1])
		if uint64(1)<<kind&knownTypes == 0 || size < leastSize || size > len(data) || kind != freeForm && data[2] != 0 {
			return false
		}
		data = data[size:]
	}
	return len(data) == 0
}
