// Package stream puts the bytes of one direction of a TCP connection back in order.
//
// It knows offsets, not sequence numbers or flags. Bytes that have been read never change, and
// in-order data, the common case, costs one append.
package stream

import (
	"bytes"
	"slices"
	"sort"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
)

type segment struct {
	offset int64
	data   []byte
}

func (s segment) end() int64 { return s.offset + int64(len(s.data)) }

// A Stream holds a run of bytes without holes, and the segments that came too early to join it.
// The zero value is empty, at offset 0.
type Stream struct {
	run   segment
	keep  int64     // bytes before this offset are no longer needed
	early []segment // by offset, then by arrival; all start beyond the run
}

// Start returns the offset of the first byte that can be read.
func (s *Stream) Start() int64 { return s.keep }

// End returns the offset of the first byte that is missing.
func (s *Stream) End() int64 { return s.run.end() }

// Bytes returns the part of the run between two offsets. It is valid until the pool is recycled.
func (s *Stream) Bytes(from, to int64) []byte {
	return s.run.data[from-s.run.offset : to-s.run.offset : to-s.run.offset]
}

// Add takes a copy of data, which belongs at offset, unless too many segments are waiting.
// Where segments overlap, the one that starts first wins, and then the one that came first,
// as on Windows and BSD.
func (s *Stream) Add(pool *memory.Pool, offset int64, data []byte) (taken bool) {
	if len(data) == 0 {
		return true
	}
	if offset > s.End() {
		return s.addEarly(pool, offset, data)
	}
	s.extend(pool, segment{offset, data})
	s.joinEarly(pool)
	return true
}

// Contradicts reports whether data, which belongs at offset, differs from bytes that are held for the same place.
func (s *Stream) Contradicts(offset int64, data []byte) bool {
	next := segment{offset, data}
	if next.contradicts(segment{s.keep, s.Bytes(s.keep, s.End())}) {
		return true
	}
	// Held segments that overlap have been compared with one another, so each byte is compared only once.
	at := sort.Search(len(s.early), func(i int) bool { return s.early[i].offset > offset })
	for _, held := range s.early[max(at-1, 0):] {
		if held.offset >= next.end() || len(next.data) == 0 {
			break
		}
		if next.contradicts(held) {
			return true
		}
		covered := min(max(held.end()-next.offset, 0), int64(len(next.data)))
		next = segment{next.offset + covered, next.data[covered:]}
	}
	return false
}

func (s segment) contradicts(other segment) bool {
	from, to := max(s.offset, other.offset), min(s.end(), other.end())
	return from < to && !bytes.Equal(s.data[from-s.offset:to-s.offset], other.data[from-other.offset:to-other.offset])
}

// extend appends the part of a segment that lies beyond the run.
func (s *Stream) extend(pool *memory.Pool, next segment) {
	if next.end() <= s.End() {
		return
	}
	fresh := next.data[s.End()-next.offset:]
	if len(s.run.data)+len(fresh) > cap(s.run.data) {
		kept := s.Bytes(s.keep, s.End())
		buffer := pool.Get(grownSize(len(kept), len(fresh)))
		pool.Put(s.run.data)
		s.run = segment{s.keep, append(buffer, kept...)}
	}
	s.run.data = append(s.run.data, fresh...)
}

// grownSize leaves a busy stream room for much more than it keeps, so that bytes seldom move twice.
func grownSize(kept, fresh int) int {
	const maxSpare = 32 << 10
	return kept + fresh + max(kept/2, min(4*kept, maxSpare))
}

func (s *Stream) addEarly(pool *memory.Pool, offset int64, data []byte) bool {
	at := sort.Search(len(s.early), func(i int) bool { return s.early[i].offset > offset })
	if at > 0 && s.early[at-1].end() >= offset+int64(len(data)) {
		return true
	}
	if len(s.early) == limit.MaxEarlySegments {
		return false
	}
	s.early = slices.Insert(s.early, at, segment{offset, append(pool.Get(len(data)), data...)})
	return true
}

func (s *Stream) joinEarly(pool *memory.Pool) {
	for len(s.early) > 0 && s.early[0].offset <= s.End() {
		s.extend(pool, s.early[0])
		pool.Put(s.early[0].data)
		s.early[0] = segment{}
		s.early = s.early[1:]
	}
}

// Remove takes a byte out of the run and returns it. Those before it move up by one, and those after it stay.
func (s *Stream) Remove(pool *memory.Pool, offset int64) byte {
	before, rest := s.Bytes(s.keep, offset), s.Bytes(offset, s.End())
	buffer := pool.Get(len(before) + len(rest))
	pool.Put(s.run.data)
	s.keep++
	s.run = segment{s.keep, append(append(buffer, before...), rest[1:]...)}
	return rest[0]
}

// Resume returns where data goes on after the hole at End, if it does.
func (s *Stream) Resume() (offset int64, ok bool) {
	if len(s.early) == 0 {
		return 0, false
	}
	return s.early[0].offset, true
}

// SkipTo gives up the run and the hole after it, and starts a new run at offset.
func (s *Stream) SkipTo(pool *memory.Pool, offset int64) {
	pool.Put(s.run.data)
	s.run, s.keep = segment{offset: offset}, offset
	s.joinEarly(pool)
}

// Discard says that the bytes before offset will not be read again.
func (s *Stream) Discard(pool *memory.Pool, offset int64) {
	s.keep = max(s.keep, min(offset, s.End()))
	if s.keep == s.End() {
		pool.Put(s.run.data)
		s.run = segment{offset: s.keep}
	}
}

// Release gives back all of the stream's memory.
func (s *Stream) Release(pool *memory.Pool) {
	s.Discard(pool, s.End())
	for _, waiting := range s.early {
		pool.Put(waiting.data)
	}
	s.early = nil
}
