package scan

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"sync"
)

// piece is a buffer, the part of an input that it holds, and what was found there.
type piece struct {
	buffer []byte
	extent
	hits      []Hit
	counted   int64 // the offset up to which line feeds are counted
	lineFeeds int64 // from the piece's start to there
	busy      bool  // guarded by the mutex of the run
}

type extent struct {
	number   int64
	data     []byte
	offset   int64 // of data[0]
	from, to int64 // the piece owns the matches with from < End <= to
	last     bool
	wasUTF16 bool
	err      error // why the input ends here, if it should not
}

// A source cuts an input into pieces, numbered from 0. It is safe for concurrent use.
type source interface {
	// next reads a piece into buffer, or reports that there are no more.
	next(buffer []byte) (extent, bool)
}

type sourceFunc func(buffer []byte) (extent, bool)

func (f sourceFunc) next(buffer []byte) (extent, bool) { return f(buffer) }

var errShrank = errors.New("the file shrank during the scan")

// sections is the source of an input that several threads can read at once.
type sections struct {
	geometry
	reader     io.ReaderAt
	total      int64
	start, end int64

	mu              sync.Mutex
	number, claimed int64 // pieces, and their bytes
}

func (s *sections) claim(size int) extent {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := extent{number: s.number, from: s.start + s.claimed}
	s.number, s.claimed = s.number+1, s.claimed+int64(size)
	return e
}

func (s *sections) next(buffer []byte) (extent, bool) {
	size := cmp.Or(s.fixedSize, len(buffer)-s.before-s.after)
	e := s.claim(size)
	if e.from >= s.end && e.number > 0 {
		return e, false
	}
	e.from = min(e.from, s.end)
	e.to = min(e.from+int64(size), s.end)
	e.offset, e.last = max(0, e.from-int64(s.before)), e.to == s.end

	wanted := buffer[:min(e.to+int64(s.after), s.total)-e.offset]
	n, err := s.reader.ReadAt(wanted, e.offset)
	e.data = buffer[:n]
	if n < len(wanted) {
		e.to = min(e.to, e.offset+int64(n))
		e.from, e.last, e.err = min(e.from, e.to), true, err
		if errors.Is(err, io.EOF) {
			e.err = errShrank
		}
	}
	return e, true
}

// stream is the source of an input that is read once, from start to end.
type stream struct {
	geometry
	reader io.Reader
	live   bool  // more may be long in coming, so each read makes a piece
	end    int64 // of what the pieces own; the reader may go on

	mu     sync.Mutex
	number int64
	owned  int64  // where the last piece ended
	tail   []byte // what the next piece needs of the last one
	offset int64  // of tail[0]
	ended  bool
}

func newStream(g geometry, r io.Reader) *stream {
	return &stream{geometry: g, reader: r, end: math.MaxInt64}
}

func (s *stream) next(buffer []byte) (extent, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return extent{}, false
	}
	n, err := s.fill(buffer, copy(buffer, s.tail))
	e := extent{number: s.number, data: buffer[:n], offset: s.offset, from: s.owned, to: s.offset + int64(n), last: err != nil}
	_, e.wasUTF16 = s.reader.(convertedText)
	if err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		e.err = err
	}
	if !e.last {
		e.to = max(e.from, e.to-int64(s.undecided(e.data)))
	}
	e.to = min(e.to, s.end)
	e.from = min(e.from, e.to) // a range can fail in its margin
	s.offset = max(e.offset, e.to-int64(s.before))
	s.tail = append(s.tail[:0], e.data[s.offset-e.offset:]...)
	s.number, s.owned, s.ended = e.number+1, e.to, e.last
	return e, true
}

func (s *stream) fill(buffer []byte, filled int) (int, error) {
	for {
		n, err := s.reader.Read(buffer[filled:])
		filled += n
		if err != nil || filled == len(buffer) || s.live && n > 0 {
			return filled, err
		}
	}
}

// undecided returns how many bytes at the end of data could end a match whose boundary is still
// to come.
func (s *stream) undecided(data []byte) int {
	end := data[max(0, len(data)-s.after):]
	if s.live && s.lineIsEnough {
		return len(end) - (bytes.LastIndexByte(end, '\n') + 1)
	}
	return len(end)
}
