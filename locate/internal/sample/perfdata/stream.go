package perfdata

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

var errDamaged = errors.New("the recording is damaged")

// A stream cuts bytes into records.
//
// With perf record -z, the kernel's records travel in one zstd stream, which is cut into the
// payloads of compressed records, and perf's own lie between those.
type stream struct {
	source           io.Reader
	offset, recordAt int64
	buffer           [math.MaxUint16]byte

	decoder *zstd.Decoder
	inner   *stream // the records within the zstd stream
	payload []byte  // what the decoder has yet to take
	between []rawRecord
	err     error // that ended the payloads
}

type rawRecord struct {
	header perf.Header
	body   []byte
}

// maxBetween bounds the plain records between two compressed ones.
const maxBetween = 1 << 16

// next returns a record whose body is valid until the next call.
func (s *stream) next() (perf.Header, []byte, error) {
	if s.inner == nil {
		header, body, err := s.nextPlain()
		if err != nil || !s.takePayload(header, body) {
			return header, body, err
		}
		const maxWindow = 256 << 20 // twice that of zstd's highest level
		if s.decoder, err = zstd.NewReader(s, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err != nil {
			return header, nil, err
		}
		s.inner = &stream{source: s.decoder}
	}
	if len(s.between) == 0 && s.inner.err == nil {
		header, body, err := s.inner.nextPlain()
		if err == nil {
			return header, body, nil
		}
		if s.inner.err = err; s.err == nil { // perf never ends the stream, so only the file's end counts
			s.err = fmt.Errorf("%w: its compressed part cannot be read: %v", errDamaged, err) //nolint:errorlint // an end here is damage
		}
	}
	if len(s.between) == 0 {
		return perf.Header{}, nil, s.err
	}
	first := s.between[0]
	s.between = s.between[1:]
	return first.header, first.body, nil
}

func (s *stream) nextPlain() (header perf.Header, body []byte, err error) {
	s.recordAt = s.offset
	if err := s.fill(s.buffer[:perf.HeaderSize]); err != nil {
		return header, nil, err
	}
	if header = perf.DecodeHeader(s.buffer[:]); header.Size < perf.HeaderSize {
		return header, nil, fmt.Errorf("%w: a record claims a size of %d", errDamaged, header.Size)
	}
	body = s.buffer[:header.Size-perf.HeaderSize]
	if err = s.fill(body); err == nil {
		var skipped int64
		if size := trailingSize(header, body); size > 0 {
			skipped, err = io.CopyN(io.Discard, s.source, size)
		}
		s.offset += skipped
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return header, body, err
}

func (s *stream) fill(buffer []byte) error {
	n, err := io.ReadFull(s.source, buffer)
	s.offset += int64(n)
	return err
}

// trailingSize returns the size of the data that follows a record without being part of it.
func trailingSize(header perf.Header, body []byte) int64 {
	switch in := (perf.Cursor{Data: body}); header.Kind {
	case kindTracingData:
		return int64(in.Uint32())
	case kindAuxTrace:
		return int64(min(in.Uint64(), math.MaxInt64))
	}
	return 0
}

func (s *stream) takePayload(header perf.Header, body []byte) (isCompressed bool) {
	switch in := (perf.Cursor{Data: body}); header.Kind {
	case kindCompressed:
		s.payload = body
	case kindCompressed2:
		s.payload = in.Take(in.Uint64())
	default:
		return false
	}
	return true
}

// Read gives the decoder the payloads, and sets aside the records between them.
func (s *stream) Read(p []byte) (int, error) {
	for len(s.payload) == 0 && s.err == nil {
		header, body, err := s.nextPlain()
		switch {
		case err != nil:
			s.err = err
		case s.takePayload(header, body):
		case len(s.between) == maxBetween:
			s.err = fmt.Errorf("%w: over %d plain records interrupt its compressed part", errDamaged, maxBetween)
		default:
			s.between = append(s.between, rawRecord{header, append([]byte(nil), body...)})
		}
	}
	if len(s.payload) == 0 {
		return 0, io.EOF
	}
	n := copy(p, s.payload)
	s.payload = s.payload[n:]
	return n, nil
}

func (s *stream) close() {
	if s.decoder != nil {
		s.decoder.Close()
	}
}
