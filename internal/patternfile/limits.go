package patternfile

import (
	"bytes"
	"fmt"
	"io"
)

// Limits stop a mistake, such as a disk image or an endless pipe given as the list, before it takes
// all memory. They leave room for the matcher's largest sets, with comments or in spaced-out hex.
type Limits struct{ size, lines, lineSize int64 }

const maxDocumentSize = 2 << 30

// The lines of a document, such as JSON or an archive, mean nothing.
var (
	ListLimits     = Limits{size: 4 << 30, lines: 32 << 20, lineSize: 128 << 20}
	DocumentLimits = Limits{size: maxDocumentSize, lines: maxDocumentSize, lineSize: maxDocumentSize}
)

// ReadAll reads source, which is known to yield about expected bytes or more.
func (l Limits) ReadAll(source io.Reader, expected int64) ([]byte, error) {
	err := l.check(expected, 0, 0)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, max(expected, 0)+bytes.MinRead))
	_, err = data.ReadFrom(&limitedReader{source: source, limits: l})
	return data.Bytes(), err
}

func (l Limits) check(size, lines, lineSize int64) error {
	switch {
	case size > l.size:
		return fmt.Errorf("larger than the limit of %d bytes for a list of patterns", l.size)
	case lines > l.lines:
		return fmt.Errorf("more than the limit of %d lines for a list of patterns", l.lines)
	case lineSize > l.lineSize:
		return fmt.Errorf("line %d is longer than the limit of %d bytes", lines+1, l.lineSize)
	}
	return nil
}

// limitedReader fails as soon as what it has read is past a limit.
type limitedReader struct {
	source                io.Reader
	limits                Limits
	size, lines, lineSize int64
}

func (r *limitedReader) Read(p []byte) (int, error) {
	const step = 1 << 20 // or one read could go far past a limit
	n, err := r.source.Read(p[:min(len(p), step)])
	r.size, r.lineSize = r.size+int64(n), r.lineSize+int64(n)
	if lines := bytes.Count(p[:n], []byte{'\n'}); lines > 0 {
		r.lines, r.lineSize = r.lines+int64(lines), int64(n-1-bytes.LastIndexByte(p[:n], '\n'))
	}
	if err := r.limits.check(r.size, r.lines, r.lineSize); err != nil {
		return n, err
	}
	return n, err
}
