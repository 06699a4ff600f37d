package perf

import (
	"encoding/binary"
	"reflect"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

func words(values ...uint64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

var (
	everyField = Attr{
		Fields: FieldUserStack<<1 - 1 | FieldIdentifier, ReadFormat: readGroup | readID | readTimeEnabled | readLost,
		BranchType: branchHardwareIndex, UserRegs: 1<<1 | 1<<8 | 1<<flagsIndex | 1<<10 | 1<<16,
	}
	fullSample = words(
		9, 0x1000, 7|8<<32, 55, 0xda7a, 9, 9, 1, 250, // the fixed fields
		2, 99, 10, 9, 0, 20, 11, 0, // the group
		5, 1<<64-128, 0xffffffff81000000, 1<<64-512, 0x1000, 0x2000, // the call chain
		4,             // raw data
		1, 0, 1, 2, 3, // a branch
		2, 0xb, 0x1000, 0x246, 0x33, 0x8, // the registers
		16, 0xaa, 0xbb, 8, // the stack
	)
)

func TestSampleWithEveryField(t *testing.T) {
	parser := Parser{Attrs: []Attr{everyField, everyField}}
	parser.Identify(9, 1)
	got, err := parser.Parse(Header{Kind: KindSample, Misc: miscUser}, fullSample)
	registers := &Registers{PC: 0x1000, Flags: 0x246, Known: 1<<x86.RBX | 1<<x86.R8}
	registers.General[x86.RBX], registers.General[x86.R8] = 0xb, 0x8
	want := &Record{Kind: KindSample, Event: 1, Time: 55, PID: 7, TID: 8, Sample: &Sample{
		IP: 0x1000, InUser: true, Period: 250, Data: 0xda7a, Callers: []uint64{0x1000, 0x2000},
		Readings: []Reading{{9, 10}, {11, 20}}, Registers: registers, Stack: words(0xaa),
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for size := range fullSample {
		if _, err := parser.Parse(Header{Kind: KindSample}, fullSample[:size]); err == nil {
			t.Errorf("its first %d bytes pass for a sample", size)
		}
	}
}

func FuzzParse(f *testing.F) {
	attr, _ := binary.Append(nil, binary.LittleEndian, everyField)
	f.Add(attr, uint32(KindSample), uint16(miscUser), fullSample)
	f.Add(attr, uint32(kindMapping2), uint16(miscBuildID), fullSample)
	f.Fuzz(func(t *testing.T, attr []byte, kind uint32, misc uint16, body []byte) {
		parser := Parser{Attrs: []Attr{DecodeAttr(attr), DecodeAttr(attr)}}
		parser.Identify(9, 1)
		if r, _ := parser.Parse(Header{Kind: Kind(kind), Misc: misc}, body); r != nil && r.Size() > 400+2*len(body) {
			t.Errorf("%d bytes became %d", len(body), r.Size())
		}
	})
}
