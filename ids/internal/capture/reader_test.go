package capture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func words(order binary.AppendByteOrder, values ...uint32) (data []byte) {
	for _, v := range values {
		data = order.AppendUint32(data, v)
	}
	return data
}

func pcapFile(order binary.AppendByteOrder, magic, fraction uint32, frames ...string) string {
	file := words(order, magic, 0, 0, 0, 0, uint32(LinkRaw))
	for _, frame := range frames {
		file = append(append(file, words(order, 5, fraction, uint32(len(frame)), 0)...), frame...)
	}
	return string(file)
}

// pcapngSection has two interfaces, the second in nanoseconds, and a frame of each at 5.000007 s.
func pcapngSection(order binary.AppendByteOrder) string {
	halves := func(a, b uint16) string { return string(order.AppendUint16(order.AppendUint16(nil, a), b)) }
	block := func(kind uint32, body string) string {
		length := words(order, uint32(12+len(body)))
		return string(words(order, kind)) + string(length) + body + string(length)
	}
	frame := func(id uint32, ticks uint64, data string) string {
		return block(packetBlock, string(words(order, id, uint32(ticks>>32), uint32(ticks), 3, 3))+data+"\x00")
	}
	return block(0x0a0d0d0a, string(words(order, 0x1a2b3c4d, 0, 0, 0))) + block(interfaceBlock, halves(101, 0)+"....") +
		block(interfaceBlock, halves(113, 0)+"...."+halves(optionResolution, 1)+"\x09..."+halves(0, 0)) +
		frame(0, 5_000_007, "one") + block(0xbad, "....") + frame(1, 5_000_007_000, "two")
}

func readAll(t testing.TB, r io.Reader, batchSize int) (frames string, err error) {
	reader, b := NewReader(t.Context(), "", r), Batch{Size: batchSize}
	var text strings.Builder
	for ; err == nil; b.Serial++ {
		reader.Prefetch(&b)
		err = reader.Fill(&b)
		for i, f := range b.Frames {
			fmt.Fprintf(&text, "%d %d %d %s;", b.First+uint64(i), f.Time, f.Link, f.Data)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return text.String(), errors.Join(err, reader.Close())
}

var le, be = binary.LittleEndian, binary.BigEndian

func TestFormats(t *testing.T) {
	const two = "1 5000007000 101 one;2 5000007000 101 two;"
	huge := strings.Repeat("x", 3*Headroom)
	for name, test := range map[string]struct{ file, want string }{
		"pcap":        {pcapFile(le, 0xa1b2c3d4, 7, "one", "two"), two},
		"big-endian":  {pcapFile(be, 0xa1b2c3d4, 7, "one", "two"), two},
		"nanoseconds": {pcapFile(be, 0xa1b23c4d, 7000, "one", "two"), two},
		"gzip":        {traffic.Gzip(pcapFile(le, 0xa1b2c3d4, 7, "one", "two")), two},
		"no packets":  {pcapFile(le, 0xa1b2c3d4, 7), ""},
		"a huge one":  {pcapFile(le, 0xa1b2c3d4, 7, huge, "two"), strings.Replace(two, "one", huge, 1)},
		"pcapng":      {pcapngSection(le) + pcapngSection(be), "1 5000007000 101 one;2 5000007000 113 two;3 5000007000 101 one;4 5000007000 113 two;"},
	} {
		path := filepath.Join(t.TempDir(), "capture")
		if err := os.WriteFile(path, []byte(test.file), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, size := range []int{1 + len(test.file)/50, len(test.file), 1 << 20} {
			file, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, r := range []io.Reader{file, iotest.HalfReader(strings.NewReader(test.file))} {
				if got, err := readAll(t, r, size); got != test.want || err != nil {
					t.Errorf("%s from a %T, %d bytes at a time: got %.200q, %v", name, r, size, got, err)
				}
			}
			_ = file.Close()
		}
	}
}

func TestDamage(t *testing.T) {
	whole, section := pcapFile(le, 0xa1b2c3d4, 7, "one", "two"), pcapngSection(le)
	for file, want := range map[string]string{
		"":                                 "not a pcap or pcapng capture",
		"alert tcp any any":                "not a pcap or pcapng capture",
		whole[:10]:                         "truncated: the record at offset 0",
		whole[:len(whole)-1]:               "truncated: the record at offset 43 has 18 of 19 bytes",
		whole + strings.Repeat("\xff", 16): "damaged at offset 62",
		section[:len(section)-1] + "x":     "damaged at offset 132: the two lengths of a block differ",
		section[:28] + section[80:]:        "a packet of interface 0, which was not described",
		traffic.Gzip(whole)[:40]:           "truncated",
	} {
		if _, err := readAll(t, strings.NewReader(file), 64); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(pcapFile(le, 0xa1b2c3d4, 7, "one", "two")))
	f.Add([]byte(pcapngSection(be)))
	f.Fuzz(func(t *testing.T, file []byte) {
		small, smallErr := readAll(t, bytes.NewReader(file), 7)
		large, largeErr := readAll(t, bytes.NewReader(file), 4096)
		if (smallErr == nil) != (largeErr == nil) || smallErr == nil && small != large {
			t.Errorf("the size of batches matters: %q, %v and %q, %v", small, smallErr, large, largeErr)
		}
	})
}
