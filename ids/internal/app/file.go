package app

import (
	"cmp"
	"io"
	"iter"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

// A FileInfo is what a protocol knows of a file when it starts.
type FileInfo struct {
	Name []byte // owned by the transaction
	Size int64  // on the wire, if that was announced

	// Decode and Split may be called after the transaction is gone, on another goroutine.
	Decode Decoder  // nil if the bytes on the wire are the file's
	Split  Splitter // set for a container, whose parts are the files

	Window int     // how much is inspected; 0 means limit.MaxBody
	Also   *Buffer // gets the decoded bytes too, before any split
}

// A Decoder undoes the encodings of data. It calls read to drain each layer.
type Decoder func(data []byte, hits *limit.Hits, read func(io.Reader) []byte) []byte

// A Splitter returns the parts of a container with their names. Rules see only those that have one.
type Splitter func(data []byte, hits *limit.Hits) iter.Seq2[string, io.Reader]

// A File is the one way in for the bytes of a file or a body, whatever protocol carries it. It feeds file.data,
// file.name and the hook. The zero value is closed, and a closed file ignores all calls.
//
// Rules see the file's window once, when that is full or the file ends, so what they see does not depend on
// packets or chunks. Pieces are put in order. A hole that never fills is passed over: rules see the bytes on
// either side of it, joined, and the hook counts the file as incomplete.
type File struct {
	info FileInfo
	tx   *Transaction
	dir  Direction

	window    []byte
	named     bool // file.name has been added
	published bool // and file.data
	clipped   bool // something lay beyond the window

	received int64         // bytes that were passed on
	next     int64         // the offset after them
	furthest int64         // the offset after all that was seen
	early    stream.Stream // pieces beyond next
	holed    bool
	cutShort bool

	whole gatherer
}

// OpenFile starts a file in one direction of a transaction. Close it before that direction is finished.
func (s *Session) OpenFile(f *File, tx *Transaction, dir Direction, info FileInfo) {
	info.Window = cmp.Or(info.Window, limit.MaxBody)
	*f = File{info: info, tx: tx, dir: dir, whole: gatherer{filter: s.Hook}}
}

// IsOpen reports whether the file has been opened and not closed.
func (f *File) IsOpen() bool { return f.tx != nil }

// Satisfied reports whether neither rules nor the hook want any more of the file.
func (f *File) Satisfied() bool { return f.published && !f.whole.isGathering() }

// Received returns how many bytes have been passed on, holes aside.
func (f *File) Received() int64 { return f.received }

// ShowName lets rules see the name now, and not only with the data.
func (f *File) ShowName() {
	if f.IsOpen() && !f.named {
		f.named = true
		f.tx.Add(FileName, f.dir, f.info.Name)
	}
}

// Write takes the piece that follows the last.
func (f *File) Write(s *Session, piece []byte) {
	if !f.IsOpen() {
		return
	}
	f.received += int64(len(piece))
	f.next += int64(len(piece))
	f.whole.write(&f.info, piece)

	room := f.info.Window - len(f.window)
	if len(piece) > room {
		f.clip(s)
	}
	f.appendToWindow(piece[:min(room, len(piece))])
	if len(f.window) == f.info.Window {
		f.publish(s)
	}
}

func (f *File) clip(s *Session) {
	if !f.clipped {
		f.clipped = true
		s.Hits[limit.Body]++
	}
}

func (f *File) appendToWindow(piece []byte) {
	const (
		growth   = 4
		maxTrust = 16 // an announced size is believed up to so many times what has come
	)
	size := len(f.window) + len(piece)
	if size > cap(f.window) {
		expected := int(min(f.info.Size, int64(maxTrust*size)))
		roomy := max(size, growth*len(f.window), expected)
		f.window = f.tx.replace(f.window, min(roomy, f.info.Window))
	}
	f.window = append(f.window, piece...)
}

// WriteAt takes a piece that may come early or again. Bytes that have been passed on stay as they are.
func (f *File) WriteAt(s *Session, offset int64, piece []byte) {
	if !f.IsOpen() || offset < 0 || len(piece) == 0 {
		return
	}
	f.furthest = max(f.furthest, offset+int64(len(piece)))
	_, hasEarly := f.early.Resume()
	switch {
	case offset == f.next && !hasEarly:
		f.Write(s, piece)
	case offset > f.next && !f.wantsEarly(offset):
		f.clip(s)
	default:
		f.early.SkipTo(s.Pool, f.next)
		if !f.early.Add(s.Pool, offset, piece) {
			s.Hits[limit.EarlySegments]++
		}
		f.passOnEarly(s)
	}
}

// wantsEarly reports whether a piece is worth holding until those before it have come.
func (f *File) wantsEarly(offset int64) bool {
	return offset < int64(f.info.Window) || f.whole.isGathering() && offset-f.next < limit.MaxFileLead
}

// passOnEarly passes on the early pieces that no hole parts from the rest.
func (f *File) passOnEarly(s *Session) {
	f.Write(s, f.early.Bytes(f.next, f.early.End()))
	f.early.Discard(s.Pool, f.next)
}

// Gap passes over bytes that will never come.
func (f *File) Gap(size int64) {
	f.holed = true
	f.next += size
}

// GapAt is Gap for a file that is written with WriteAt. It spares the pieces after the hole their wait.
func (f *File) GapAt(s *Session, offset, size int64) {
	if f.IsOpen() && offset == f.next {
		f.passOver(s, size)
	}
}

func (f *File) passOver(s *Session, size int64) {
	f.Gap(size)
	f.early.SkipTo(s.Pool, f.next)
	f.passOnEarly(s)
}

// CutShort says that the file goes on beyond what has come, or is only a range of another.
func (f *File) CutShort() { f.cutShort = true }

// Close ends the file.
func (f *File) Close(s *Session) {
	if !f.IsOpen() {
		return
	}
	for {
		resume, hasEarly := f.early.Resume()
		if !hasEarly {
			break
		}
		f.passOver(s, resume-f.next)
	}
	f.publish(s)
	isShort := f.cutShort || f.next < max(f.furthest, f.info.Size)
	if gathered, wanted := f.whole.finish(&f.info, f.holed, isShort); wanted {
		f.tx.Gathered[f.dir] = append(f.tx.Gathered[f.dir], gathered)
	}
	f.tx = nil
}

// publish lets rules see the window.
func (f *File) publish(s *Session) {
	if f.published || len(f.window) == 0 {
		return
	}
	f.published = true
	data, tx := f.window, f.tx
	if f.info.Decode != nil {
		data = f.info.Decode(data, s.Hits, func(r io.Reader) []byte { return s.keepAll(tx, r, limit.Decompression) })
	}
	if f.info.Also != nil {
		tx.Add(f.info.Also, f.dir, data)
	}
	if f.info.Split == nil {
		f.ShowName()
		tx.Add(FileData, f.dir, data)
		return
	}
	for name, part := range f.info.Split(data, s.Hits) {
		if name != "" {
			tx.Add(FileName, f.dir, tx.Keep([]byte(name)))
			tx.Add(FileData, f.dir, s.keepAll(tx, part, limit.Body))
		}
	}
}

// keepAll reads r into the transaction's memory, up to an error or limit.MaxBody bytes. Passing that size
// counts against the given bound.
func (s *Session) keepAll(tx *Transaction, r io.Reader, bound limit.Bound) []byte {
	scratch := s.Pool.Get(limit.MaxBody + 1)
	defer s.Pool.Put(scratch)
	n, _ := io.ReadFull(r, scratch[:limit.MaxBody+1]) // what came before a fault is still inspected
	if n > limit.MaxBody {
		s.Hits[bound]++
	}
	return tx.Keep(scratch[:min(n, limit.MaxBody)])
}
