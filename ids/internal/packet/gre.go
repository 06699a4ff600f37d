package packet

import "github.com/pinspot/pinspot/ids/internal/anomaly"

// The bits of GRE's first two bytes (RFC 1701, and RFC 2637 for version 1).
const (
	greChecksum    = 0x8000
	greRouting     = 0x4000
	greKey         = 0x2000
	greSequence    = 0x1000
	greStrictRoute = 0x0800
	greRecursion   = 0x0700
	greAck         = 0x0080
	greReserved    = 0x0078
	greVersion     = 0x0007

	greWord = 4 // the size of the header, and of each field that a bit adds to it
)

// gre decodes the load whatever the flags are, since a receiver may.
func (d *Decoder) gre(data []byte) bool {
	if len(data) < greWord {
		return d.refuse(anomaly.GRETooSmall)
	}
	flags, etherType := be.Uint16(data), be.Uint16(data[2:])
	if fault, isOdd := oddGRE(flags, etherType); isOdd {
		d.raiseLast(fault)
	}
	size, isPPTP := greWord, flags&greVersion == 1
	for _, field := range [...]uint16{greChecksum | greRouting, greKey, greSequence} {
		if flags&field != 0 {
			size += greWord
		}
	}
	if isPPTP && flags&greAck != 0 {
		size += greWord
	}
	if size > len(data) {
		d.raiseIf(isPPTP, anomaly.GREVersion1HeaderTooBig)
		d.raiseIf(flags&greVersion == 0, anomaly.GREVersion0HeaderTooBig)
		return false
	}
	load, ok := data[size:], true
	if flags&greRouting != 0 && !isPPTP {
		load, ok = afterRoutes(load)
	}
	if !ok {
		return d.refuse(anomaly.GREVersion0MalformedRouteHeader)
	}
	return d.greLoad(flags, etherType, load)
}

// oddGRE returns the first thing that a header's version forbids.
func oddGRE(flags, etherType uint16) (fault anomaly.Event, isOdd bool) {
	switch version := flags & greVersion; {
	case version == 0 && flags&greRecursion != 0:
		return anomaly.GREVersion0Recursion, true
	case version == 0:
		return anomaly.GREVersion0Flags, flags&greReserved != 0
	case version != 1:
		return anomaly.GREWrongVersion, true
	case flags&greChecksum != 0:
		return anomaly.GREVersion1Checksum, true
	case flags&greRouting != 0:
		return anomaly.GREVersion1Route, true
	case flags&greStrictRoute != 0:
		return anomaly.GREVersion1StrictRoute, true
	case flags&greRecursion != 0:
		return anomaly.GREVersion1Recursion, true
	case flags&greReserved != 0:
		return anomaly.GREVersion1Flags, true
	case etherType != etherPPP:
		return anomaly.GREVersion1WrongProtocol, true
	}
	return anomaly.GREVersion1NoKey, flags&greKey == 0
}

// afterRoutes passes over source route entries, up to an empty one.
func afterRoutes(data []byte) (rest []byte, ok bool) {
	for len(data) >= greWord {
		family, size := be.Uint16(data), int(data[3])
		if family == 0 && size == 0 {
			return data[greWord:], true
		}
		data = data[min(greWord+size, len(data)):]
	}
	return nil, false
}

func (d *Decoder) greLoad(flags, etherType uint16, load []byte) bool {
	switch {
	case etherType == etherERSPAN && flags&greSequence == 0: // type I has no header
		return d.enter(InGRE, etherBridged, load)
	case etherType == etherERSPAN || etherType == etherERSPAN3:
		return d.erspan(etherType, load)
	case isArubaWireless(etherType):
		d.nest(InGRE)
		d.depth++
		return !d.descend() || d.wireless(load)
	}
	return d.enter(InGRE, etherType, load)
}

func (d *Decoder) erspan(etherType uint16, data []byte) bool {
	const platformHeader = 8
	size, version := 8, byte(1)
	if etherType == etherERSPAN3 {
		size, version = 12, 2
		if size <= len(data) && data[size-1]&1 != 0 {
			size += platformHeader
		}
	}
	if size > len(data) {
		return d.refuse(anomaly.ERSPANTooSmall)
	}
	d.raiseIf(data[0]>>4 != version, anomaly.ERSPANUnsupportedVersion)
	return d.enterVLAN(InGRE, be.Uint16(data)&vlanID, etherBridged, data[size:])
}

// isArubaWireless reports whether a type in GRE is one of those in which access points send 802.11 frames.
func isArubaWireless(etherType uint16) bool {
	const first, last, step = 0x8200, 0x8370, 0x10
	return etherType >= first && etherType <= last && etherType%step == 0
}
