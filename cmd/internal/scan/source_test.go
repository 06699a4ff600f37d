package scan

import (
	"bytes"
	"strings"
	"testing"
)

// TestPiecesMayGrow changes the buffer's size within an input, as a move to the GPU does.
func TestPiecesMayGrow(t *testing.T) {
	text, shape := []byte(strings.Repeat("0123456789", 100)), geometry{before: 5, after: 2}
	size := int64(len(text))
	for name, s := range map[string]source{
		"sections": &sections{geometry: shape, reader: bytes.NewReader(text), total: size, end: size},
		"stream":   newStream(shape, bytes.NewReader(text)),
	} {
		var owned []byte
		for number, last := 0, false; !last; number++ {
			e, _ := s.next(make([]byte, []int{20, 90, 20}[number%3]))
			if e.number != int64(number) || e.offset != max(0, e.from-5) {
				t.Fatalf("%s: piece %d is %+v", name, number, e)
			}
			owned, last = append(owned, e.data[e.from-e.offset:e.to-e.offset]...), e.last
		}
		if !bytes.Equal(owned, text) {
			t.Errorf("%s: the pieces own %q", name, owned)
		}
	}
}
