package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxReplay exceeds the input that any of the formats needs for its first byte of output.
const maxReplay = 4 << 20

// Salvage is like Decompress, for a caller who searches: a compression header must not be a way to hide
// bytes. Input that does not decode at all, and data after a gzip stream, are returned as they
// are. The error comes after them.
func Salvage(r io.Reader) (io.ReadCloser, error) {
	content, err := Decompress(r)
	d, compressed := content.(*decoder)
	if !compressed {
		return content, err
	}
	input := &recorder{source: d.source, on: true}
	d.source = bufio.NewReaderSize(input, bufferSize)
	return &salvager{decoder: d, input: input}, nil
}

type salvager struct {
	*decoder
	input *recorder
	raw   io.Reader // what is left to return once the decoder has failed
}

func (s *salvager) Read(p []byte) (int, error) {
	if s.raw != nil {
		n, err := s.raw.Read(p)
		if err == io.EOF {
			err = s.err
		}
		return n, err
	}
	n, err := s.decoder.Read(p)
	if n > 0 {
		s.input.stop()
	}
	switch {
	case errors.Is(err, errTrailingData):
		s.raw = s.source
	case err != nil && !errors.Is(err, io.EOF) && s.input.on:
		s.raw = io.MultiReader(bytes.NewReader(s.input.record), s.input.source)
	default:
		return n, err
	}
	return n, nil
}

// recorder keeps a copy of what is read through it, until it is stopped or holds too much.
type recorder struct {
	source io.Reader
	record []byte
	on     bool
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if len(r.record) > maxReplay {
		r.stop()
	}
	if r.on {
		r.record = append(r.record, p[:n]...)
	}
	return n, err
}

func (r *recorder) stop() {
	r.on = false
	r.record = nil
}
