package perf

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Header begins every record.
type Header struct {
	Kind Kind
	Misc uint16
	Size uint16 // with the header
}

// HeaderSize is the size of a Header.
const HeaderSize = 8

// DecodeHeader reads the first HeaderSize bytes of data.
func DecodeHeader(data []byte) Header {
	return Header{Kind(binary.LittleEndian.Uint32(data)), binary.LittleEndian.Uint16(data[4:]), binary.LittleEndian.Uint16(data[6:])}
}

// The parts of Header.Misc. The high bits mean what the kind of record says.
const (
	miscMode        = 7
	miscUser        = 2
	miscDataMapping = 1 << 13
	miscExec        = 1 << 13
	miscBuildID     = 1 << 14
)

// Parser parses the records of some events, whose attributes decide their layout.
type Parser struct {
	Attrs []Attr
	byID  map[uint64]int
}

// Declare adds an event and returns its index.
func (p *Parser) Declare(attr Attr) int {
	p.Attrs = append(p.Attrs, attr)
	return len(p.Attrs) - 1
}

// Identify says which event the kernel means by an id.
func (p *Parser) Identify(id uint64, event int) {
	if p.byID == nil {
		p.byID = map[uint64]int{}
	}
	p.byID[id] = event
}

// EventOf returns the event that has an id.
func (p *Parser) EventOf(id uint64) (event int, ok bool) {
	event, ok = p.byID[id]
	return event, ok
}

var errShort = errors.New("the record is too short for its fields")

// Parse parses what follows a header. It returns nil for a kind that Pinspot has no use for.
func (p *Parser) Parse(header Header, body []byte) (*Record, error) {
	switch header.Kind {
	case KindMapping, KindLost, KindName, KindExit, KindThrottle, KindFork, KindSample, kindMapping2, KindLostSamples:
	default:
		return nil, nil
	}
	event, err := p.owner(header.Kind, body)
	if err != nil {
		return nil, err
	}
	r, attr, in := &Record{Kind: header.Kind, Event: event}, &p.Attrs[event], &Cursor{Data: body}
	if header.Kind == KindSample {
		r.readSample(in, attr, header.Misc)
	} else {
		r.readTrailer(in, attr)
		r.readBody(in, header.Misc)
	}
	if in.Failed {
		return nil, errShort
	}
	return r, nil
}

const trailerFields = FieldThread | FieldTime | FieldID | FieldStreamID | FieldCPU | FieldIdentifier

func (f Fields) size() int { return 8 * bits.OnesCount64(uint64(f)) }

// owner finds the event of a record by its id, which lies at the same place for every event.
func (p *Parser) owner(kind Kind, body []byte) (int, error) {
	if len(p.Attrs) == 0 {
		return 0, errors.New("the record comes before any event is described")
	}
	fields := p.Attrs[0].Fields
	if len(p.Attrs) == 1 || fields&(FieldID|FieldIdentifier) == 0 || kind != KindSample && p.Attrs[0].Flags&IDOnAll == 0 {
		return 0, nil
	}
	at := 0
	switch hasIdentifier := fields&FieldIdentifier != 0; {
	case kind != KindSample && hasIdentifier:
		at = len(body) - 8
	case kind != KindSample:
		at = len(body) - (fields & (FieldID | FieldStreamID | FieldCPU)).size()
	case !hasIdentifier:
		at = (fields & (FieldIP | FieldThread | FieldTime | FieldAddress)).size()
	}
	if at < 0 || at+8 > len(body) {
		return 0, errShort
	}
	id := binary.LittleEndian.Uint64(body[at:])
	event, ok := p.byID[id]
	if !ok && kind == KindSample { // the records that perf makes up have no id
		return 0, fmt.Errorf("the sample is of an event, %d, that is not described", id)
	}
	return event, nil
}

// readTrailer takes struct sample_id off the end.
func (r *Record) readTrailer(in *Cursor, attr *Attr) {
	if attr.Flags&IDOnAll == 0 {
		return
	}
	body := in.Take(uint64(len(in.Data) - (attr.Fields & trailerFields).size()))
	r.readThreadAndTime(in, attr.Fields)
	in.Data = body
}

func (r *Record) readThreadAndTime(in *Cursor, fields Fields) {
	if fields&FieldThread != 0 {
		r.PID, r.TID = in.pid(), in.pid()
	}
	r.Time = in.uint64If(fields&FieldTime != 0)
}

func (r *Record) readBody(in *Cursor, misc uint16) {
	switch r.Kind {
	case KindMapping, kindMapping2:
		r.readMapping(in, misc)
	case KindName:
		r.PID, r.TID, r.Name, r.IsExec = in.pid(), in.pid(), CString(in.Data), misc&miscExec != 0
	case KindFork, KindExit:
		r.PID, r.ParentPID, r.TID = in.pid(), in.pid(), in.pid()
	case KindLost:
		in.Uint64()
		r.Lost = in.Uint64()
	case KindLostSamples:
		r.Lost = in.Uint64()
	}
}

func (r *Record) readMapping(in *Cursor, misc uint16) {
	const protWrite, protExec, mapShared, buildIDSize = 2, 4, 1, 20
	r.PID, r.TID = in.pid(), in.pid()
	m := &Mapping{Start: in.Uint64(), Executable: misc&miscDataMapping == 0}
	m.End, m.Offset = m.Start+min(in.Uint64(), ^m.Start), in.Uint64()
	if r.Kind == kindMapping2 {
		if misc&miscBuildID != 0 {
			size := min(in.Uint32()&0xff, buildIDSize)
			id := in.Take(buildIDSize)
			m.BuildID = hex.EncodeToString(id[:min(int(size), len(id))])
		} else {
			in.Take(4 + buildIDSize) // the device and the inode
		}
		protection, flags := in.Uint32(), in.Uint32()
		m.Executable = m.Executable || protection&protExec != 0
		m.Writable, m.Shared = protection&protWrite != 0, flags&mapShared != 0
	}
	m.Path = CString(in.Data)
	r.Kind, r.Mapping = KindMapping, m
}

func (r *Record) readSample(in *Cursor, attr *Attr, misc uint16) {
	has := func(field Fields) bool { return attr.Fields&field != 0 }
	s := &Sample{InUser: misc&miscMode == miscUser, Period: 1}
	r.Sample = s

	in.uint64If(has(FieldIdentifier))
	s.IP = in.uint64If(has(FieldIP))
	r.readThreadAndTime(in, attr.Fields)
	s.Data = in.uint64If(has(FieldAddress))
	in.Take(uint64((attr.Fields & (FieldID | FieldStreamID | FieldCPU)).size()))
	if has(FieldPeriod) {
		s.Period = in.Uint64()
	} else if attr.Flags&ByFrequency == 0 {
		s.Period = attr.Rate
	}
	if has(FieldRead) {
		s.Readings = readReadings(in, attr.ReadFormat)
	}
	if has(FieldCallChain) {
		s.Callers = readUserChain(in)
	}
	if has(FieldRaw) {
		in.Take(uint64(in.Uint32()))
	}
	if has(FieldBranches) {
		const entrySize = 24
		count := in.count(entrySize)
		in.uint64If(attr.BranchType&branchHardwareIndex != 0)
		in.Take(count * entrySize)
	}
	if has(FieldUserRegs) {
		s.Registers = readRegisters(in, attr.UserRegs)
	}
	if has(FieldUserStack) {
		if stack := in.Take(in.Uint64()); len(stack) > 0 {
			s.Stack = bytes.Clone(stack[:min(in.Uint64(), uint64(len(stack)))])
		}
	}
}

func readReadings(in *Cursor, format uint64) (readings []Reading) {
	times := uint64(8 * bits.OnesCount64(format&(readTimeEnabled|readTimeRunning)))
	count := uint64(1)
	if format&readGroup != 0 {
		count = in.count(8)
		in.Take(times)
		times = 0
	}
	for range count {
		value := in.Uint64()
		in.Take(times)
		readings = append(readings, Reading{in.uint64If(format&readID != 0), value})
		in.uint64If(format&readLost != 0)
	}
	return readings
}

func readUserChain(in *Cursor) (chain []uint64) {
	const userMarker, lowestMarker = 1<<64 - 512, 1<<64 - 4095
	inUser := false
	for range in.count(8) {
		if entry := in.Uint64(); entry >= lowestMarker {
			inUser = entry == userMarker
		} else if inUser {
			chain = append(chain, entry)
		}
	}
	return chain
}

// readRegisters returns nil unless they are of a 64-bit process.
func readRegisters(in *Cursor, mask uint64) *Registers {
	const abiNone, abi64 = 0, 2
	abi := in.Uint64()
	if abi == abiNone {
		return nil
	}
	var registers Registers
	for ; mask != 0; mask &= mask - 1 {
		value, index := in.Uint64(), bits.TrailingZeros64(mask)
		switch {
		case index == flagsIndex:
			registers.Flags = value
		case index >= len(registerOrder), registerOrder[index] == x86.NoReg:
		case registerOrder[index] == x86.RIP:
			registers.PC = value
		default:
			registers.General[registerOrder[index]], registers.Known = value, registers.Known.With(registerOrder[index])
		}
	}
	if abi != abi64 || registers.PC == 0 {
		return nil
	}
	return &registers
}
