package input

import (
	"bufio"
	"bytes"
	"io"

	"github.com/ulikunitz/xz"
)

// HasXZHeader reports whether data starts with the header of an xz stream, checksum and all.
func HasXZHeader(head []byte) bool { return xz.ValidHeader(head[:min(len(head), xz.HeaderLen)]) }

// xzStream checks that the input ends with a stream footer, because the library takes input that
// is cut between two blocks for complete.
type xzStream struct {
	content io.Reader
	input   *tailReader
}

func openXZ(source *bufio.Reader, _ uint64) (io.ReadCloser, error) {
	input := &tailReader{source: source}
	content, err := xz.NewReader(bufio.NewReader(input))
	return io.NopCloser(xzStream{content, input}), err
}

func (x xzStream) Read(p []byte) (int, error) {
	n, err := x.content.Read(p)
	if err == io.EOF && string(x.input.tail[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// tailReader remembers the last two bytes before any padding of zeros.
type tailReader struct {
	source io.Reader
	tail   [2]byte
}

func (t *tailReader) Read(p []byte) (int, error) {
	n, err := t.source.Read(p)
	data := bytes.TrimRight(p[:n], "\x00")
	for _, b := range data[max(0, len(data)-len(t.tail)):] {
		t.tail = [2]byte{t.tail[1], b}
	}
	return n, err
}
