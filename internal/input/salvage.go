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
// bytes. Input that does not decode at all, and data after a gzip or xz stream, are returned as they
// are. The error comes after them.
func Salvage(r io.Reader) (io.ReadCloser, error) {
	content, err := Decompress(r)
	d, compressed := content.(*decoder)
	if !compressed {
		return content, err
	}
	return d.format.Salvage(d.source), nil
}

// Salvage is the function [Salvage] for data that is known to be in this compression.
func (f *Format) Salvage(packed io.Reader) *Salvager {
	input := &recorder{source: packed, on: true}
	return &Salvager{decoder: &decoder{format: f, source: bufio.NewReaderSize(input, bufferSize), maxWindow: largeWindow}, input: input}
}

// SalvageNested is for data that lies in something else, where a search of that would have seen it as it is.
// So all that follows any damage is returned too. The window is that of [DecompressFrugally].
func (f *Format) SalvageNested(packed io.Reader) *Salvager {
	s := f.Salvage(packed)
	s.maxWindow, s.keepsRest = memberWindow, true
	return s
}

// A Salvager is the result of [Salvage]. Closing it frees the decoder.
type Salvager struct {
	*decoder
	input     *recorder
	keepsRest bool
	raw       io.Reader // what is left to return once the decoder has failed
}

// GaveUp reports whether nothing could be decoded, so that the content is the input as it is.
func (s *Salvager) GaveUp() bool { return s.raw != nil && s.input.on }

func (s *Salvager) Read(p []byte) (int, error) {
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
		s.input.stop()
		s.raw = s.source
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case s.input.on:
		s.raw = io.MultiReader(bytes.NewReader(s.input.record), s.input.source)
	case s.keepsRest:
		s.raw = s.source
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
