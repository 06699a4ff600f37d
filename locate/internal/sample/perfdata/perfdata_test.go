package perfdata

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

func encode[T uint64 | perf.Attr | perf.Header | fileHeader](values ...T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func recordOf(kind perf.Kind, body []byte) []byte {
	return append(encode(perf.Header{Kind: kind, Size: uint16(perf.HeaderSize + len(body))}), body...)
}

func samplesAt(times ...uint64) (data []byte) {
	for _, time := range times {
		data = append(data, recordOf(perf.KindSample, encode(time))...)
	}
	return data
}

var (
	attr     = encode(perf.Attr{Size: uint32(binary.Size(perf.Attr{})), Fields: perf.FieldTime})
	roundEnd = recordOf(kindRoundEnd, nil)
)

func piped(records ...[]byte) []byte {
	return slices.Concat([]byte(magic), encode[uint64](pipeHeaderSize), recordOf(kindAttr, attr), slices.Concat(records...))
}

func seekable(records []byte) []byte {
	events := slices.Concat(attr, encode[uint64](0, 0))
	size := uint64(len(events))
	header := fileHeader{AttrSize: size, Attrs: section{fileHeaderSize, size}, Data: section{fileHeaderSize + size, uint64(len(records))}}
	return slices.Concat([]byte(magic), encode[uint64](fileHeaderSize), encode(header), events, records)
}

// compressed cuts one unfinished zstd stream in two, in the midst of a block.
func compressed(records []byte) []byte {
	var stream bytes.Buffer
	w, _ := zstd.NewWriter(&stream)
	_, _ = w.Write(records)
	_ = w.Flush()
	first, second := stream.Bytes()[:stream.Len()/2], stream.Bytes()[stream.Len()/2:]
	padded := slices.Concat(encode(uint64(len(second))), second, make([]byte, 7))
	return slices.Concat(recordOf(kindCompressed, first), roundEnd, recordOf(kindCompressed2, padded))
}

func read(data []byte) (f *File, times []uint64, err error) {
	if f, err = Open(bytes.NewReader(data)); err == nil {
		err = f.Read(func(r *perf.Record) error {
			times = append(times, r.Time)
			return nil
		})
	}
	return f, times, err
}

var recordings = map[string]struct {
	data    []byte
	warning string
}{
	"seekable":      {seekable(samplesAt(3, 1, 4, 2)), ""},
	"rounds":        {piped(samplesAt(1, 3), roundEnd, samplesAt(2, 4), roundEnd), ""},
	"compressed":    {piped(samplesAt(2), compressed(samplesAt(4, 1, 3))), ""},
	"trailing data": {piped(samplesAt(1, 2), recordOf(kindAuxTrace, encode[uint64](16)), samplesAt(9), samplesAt(3, 4)), ""},
	"short record":  {piped(samplesAt(1, 2), recordOf(perf.KindSample, nil), samplesAt(3, 4)), "skipped, 1 in all: at byte 152"},
	"no size":       {piped(samplesAt(1, 2, 3, 4), make([]byte, 8), samplesAt(5)), "claims a size of 0"},
	"cut":           {piped(samplesAt(1, 2, 3, 4), samplesAt(5)[:9]), "truncated at byte 193"},
	"bad zstd":      {piped(samplesAt(1, 2, 3, 4), recordOf(kindCompressed, []byte("not zstd"))), "compressed part"},
}

func TestRecordsComeInOrderDespiteDamage(t *testing.T) {
	for name, test := range recordings {
		f, times, err := read(test.data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if warnings := strings.Join(f.Warnings, "\n"); !slices.Equal(times, []uint64{1, 2, 3, 4}) ||
			!strings.Contains(warnings, test.warning) || (warnings == "") != (test.warning == "") {
			t.Errorf("%s: got %v and %q", name, times, warnings)
		}
	}
}

func TestInheritedGroupReadsAreTotalsOfAThread(t *testing.T) {
	const id, idInReadings = 7, 1 << 2
	const parent, child = 1<<32 | 1, 2<<32 | 1 // each a thread and its process
	reading := func(thread, total uint64) []byte { return recordOf(perf.KindSample, encode(thread, total, id)) }
	newChild := recordOf(perf.KindFork, encode[uint64](1<<32|1, 1<<32|2, 0))
	for flags, test := range map[perf.Flags]struct {
		records []byte
		want    []uint64
	}{
		0: {slices.Concat(reading(parent, 100), reading(child, 130), reading(parent, 200)), []uint64{100, 30, 70}},
		perf.Inherit: {
			slices.Concat(reading(parent, 100), reading(child, 30), reading(parent, 170), newChild, reading(child, 5)),
			[]uint64{100, 30, 70, 5},
		},
	} {
		event := perf.Attr{Size: uint32(len(attr)), Fields: perf.FieldThread | perf.FieldRead, ReadFormat: idInReadings, Flags: flags}
		declaration := recordOf(kindAttr, append(encode(event), encode[uint64](id)...))
		f, err := Open(bytes.NewReader(slices.Concat([]byte(magic), encode[uint64](pipeHeaderSize), declaration, test.records)))
		if err != nil {
			t.Fatal(err)
		}
		var periods []uint64
		err = f.Read(func(r *perf.Record) error {
			if r.Sample != nil {
				periods = append(periods, r.Sample.Period)
			}
			return nil
		})
		if err != nil || !slices.Equal(periods, test.want) {
			t.Errorf("with the flags %#x: got %v and %v, want %v", flags, periods, err, test.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range recordings {
		f.Add(test.data)
	}
	f.Add(piped(recordOf(kindFeature, encode[uint64](featureNames, 1, 1))))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, _, err := read(data); err == nil && len(file.Attrs) == 0 {
			t.Error("a recording without events was accepted")
		}
	})
}
