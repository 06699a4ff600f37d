package app

import (
	"bytes"
	"io"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A File gathers the start of a body or a file, in its transaction's memory.
type File struct {
	Data     []byte
	Size     int64 // of all that was written
	Expected int   // a hint at the size
}

// Write adds the next piece, as far as limit.MaxBody allows.
func (f *File) Write(s *Session, tx *Transaction, piece []byte) {
	room := limit.MaxBody - len(f.Data)
	if len(piece) > room && f.Size <= limit.MaxBody {
		s.Hits[limit.Body]++
	}
	kept := piece[:min(room, len(piece))]
	if size := len(f.Data) + len(kept); size > cap(f.Data) {
		f.Data = tx.replace(f.Data, min(max(size, 4*len(f.Data), min(f.Expected, 16*size)), limit.MaxBody))
	}
	f.Data = append(f.Data, kept...)
	f.Size += int64(len(piece))
}

// Full reports whether no more will be kept.
func (f *File) Full() bool { return len(f.Data) == limit.MaxBody }

// KeepAll reads r into the transaction's memory, up to an error or limit.MaxBody bytes. Reaching
// that size counts against the given bound.
func (s *Session) KeepAll(tx *Transaction, r io.Reader, bound limit.Bound) []byte {
	scratch := s.Pool.Get(limit.MaxBody + 1)
	defer s.Pool.Put(scratch)
	n, _ := io.ReadFull(r, scratch[:limit.MaxBody+1]) // what came before a fault is still inspected
	if n > limit.MaxBody {
		s.Hits[bound]++
	}
	return tx.Keep(scratch[:min(n, limit.MaxBody)])
}

// Line returns the first line of data without its end, and the size with it. The size is 0 if the
// line is not whole yet; scanned remembers how far the search has come, so that it is never repeated.
func (s *Session) Line(data []byte, scanned *int) (line []byte, size int) {
	from := min(*scanned, len(data))
	at := bytes.IndexByte(data[from:], '\n')
	if at < 0 {
		if *scanned = len(data); len(data) > limit.MaxMessage {
			s.GiveUp(limit.Message)
		}
		return nil, 0
	}
	*scanned = 0
	return bytes.TrimSuffix(data[:from+at], []byte("\r")), from + at + 1
}

// HasPrefixFold reports whether data starts with prefix, in either letter case.
func HasPrefixFold(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && bytes.EqualFold(data[:len(prefix)], []byte(prefix))
}
