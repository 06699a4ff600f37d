package deflate64

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"testing"

	"pgregory.net/rapid"
)

func deflate(content []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	_, _ = w.Write(content)
	_ = w.Close()
	return packed.Bytes()
}

// Deflate is Deflate64 as long as it has no match of its greatest length.
func TestItReadsDeflateWithShortMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.ByteRange('a', 'e'), 0, 200).Draw(t, "text")
		var content []byte
		for i := range rapid.SampledFrom([]int{0, 1, 30, 3000}).Draw(t, "copies") {
			content = append(append(content, text...), byte(i), byte(i>>8))
		}
		packed := deflate(content, rapid.IntRange(flate.HuffmanOnly, 2).Draw(t, "level"))
		got, err := io.ReadAll(NewReader(bytes.NewReader(packed)))
		if err != nil || !bytes.Equal(got, content) {
			t.Fatalf("got %d of %d bytes, %v", len(got), len(content), err)
		}
		cut := rapid.IntRange(0, len(packed)-1).Draw(t, "cut")
		got, err = io.ReadAll(NewReader(bytes.NewReader(packed[:cut])))
		if err == nil || !bytes.HasPrefix(content, got) {
			t.Fatalf("cut short: %d bytes, %v", len(got), err)
		}
	})
}

func TestTheLongestMatch(t *testing.T) {
	// One last block in the fixed code: "a", code 285 with all 16 extra bits set, distance 1, and the end.
	const bits = "110" + "10010001" + "11000101" + "1111111111111111" + "00000" + "0000000"
	packed := make([]byte, len(bits)/8+1)
	for i := range len(bits) {
		packed[i/8] |= (bits[i] - '0') << (i % 8)
	}
	got, err := io.ReadAll(NewReader(bytes.NewReader(packed)))
	if err != nil || !bytes.Equal(got, bytes.Repeat([]byte("a"), 1+3+0xffff)) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func FuzzReader(f *testing.F) {
	for level := flate.HuffmanOnly; level <= flate.BestSpeed; level++ {
		f.Add(deflate([]byte("a text, a text, and then another text, and so on and on"), level))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		_, err := io.Copy(io.Discard, io.LimitReader(NewReader(bytes.NewReader(packed)), 1<<20))
		if err != nil && !errors.Is(err, errCorrupt) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatal(err)
		}
	})
}
