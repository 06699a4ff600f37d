package share

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// MaxFiles is how many files of one connection may be under way.
const MaxFiles = 64

// A File is one that is read or written. Its transaction is the protocol's to finish.
type File struct {
	Tx  *app.Transaction
	Dir app.Direction

	stream     app.File
	thresholds *Thresholds
	size       int64 // if it is known
	likelySize int64

	next      int64  // the offset of the first byte that has not come
	furthest  int64  // the offset after the last that has
	queue     []span // pieces beyond next, in order
	queueSize int64

	rewritten []byte // the start of the file as later pieces have changed it, once one has
}

type span struct{ start, end int64 }

// Open starts the file of a transaction. A size of 0 is not known.
func (f *File) Open(s *app.Session, name string, size int64, thresholds *Thresholds) {
	f.thresholds, f.size, f.likelySize = thresholds, max(size, 0), size
	kept := append(f.Tx.Reserve(len(name)), name...)
	s.OpenFile(&f.stream, f.Tx, f.Dir, app.FileInfo{Name: kept, Size: f.size})
	f.stream.ShowName()
}

// IsOpen reports whether the file has been opened and not closed.
func (f *File) IsOpen() bool { return f.stream.IsOpen() }

// Overlaps reports whether a piece at an offset would bring bytes again.
func (f *File) Overlaps(offset int64) bool { return offset >= 0 && offset < f.next }

// HasHoles reports whether bytes before the extent have yet to be announced.
func (f *File) HasHoles() bool { return f.next < f.furthest }

// Extent returns the offset after the last byte that has been announced.
func (f *File) Extent() int64 { return f.furthest }

// Expect announces a piece. One at an offset that no file can have is added to the end, as Windows does with -1.
func (f *File) Expect(s *app.Session, offset, size int64) Piece {
	const largestFile = 1 << 62
	if offset < 0 || offset > largestFile {
		offset = f.furthest
	}
	piece := span{offset, offset + size}
	f.furthest = max(f.furthest, piece.end)
	f.check(s, f.thresholds.PieceSize, size)
	if offset > f.next {
		f.enqueue(s, piece)
	} else {
		f.advance(piece.end)
	}
	return Piece{f, offset, size}
}

// check raises the event of a threshold that a value has passed.
func (f *File) check(s *app.Session, thresholds [2]Threshold, value int64) (isWithin bool) {
	if threshold := thresholds[f.Dir]; threshold.IsPassed(s, value) {
		Raise(f.Tx, threshold.Event)
		return false
	}
	return true
}

func (f *File) enqueue(s *app.Session, piece span) {
	at, isRepeat := slices.BinarySearchFunc(f.queue, piece, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	size := f.queueSize + piece.end - piece.start
	if !isRepeat && f.check(s, f.thresholds.QueueSize, size) && f.check(s, f.thresholds.QueueCount, int64(len(f.queue)+1)) {
		f.queue = slices.Insert(f.queue, at, piece)
		f.queueSize = size
	}
}

func (f *File) advance(end int64) {
	f.next = max(f.next, end)
	for len(f.queue) > 0 && f.queue[0].start <= f.next {
		first := f.queue[0]
		f.next = max(f.next, first.end)
		f.queueSize -= first.end - first.start
		f.queue = f.queue[1:]
	}
}

// Pause lets rules see a file that a client may leave open for hours: all of it once it has its size, or else its start.
func (f *File) Pause(s *app.Session) {
	if f.next == f.likelySize {
		f.stream.Show(s)
	} else {
		f.stream.Glimpse(s)
	}
}

// MayEnd says that the bytes which have been announced may well be all.
func (f *File) MayEnd() { f.likelySize = f.furthest }

// Close ends the file. Unless its sender has said that it is over, only its size can tell that it is whole.
func (f *File) Close(s *app.Session, isOver bool) {
	if !isOver && f.size == 0 {
		f.stream.CutShort()
	}
	if f.rewritten != nil {
		head := f.stream.Head()
		f.Tx.Add(app.FileData, f.Dir, f.Tx.Grow(f.rewritten, head[min(len(f.rewritten), len(head)):]))
	}
	f.stream.Close(s)
}

// rewrite keeps a second reading of a file whose bytes come again and differ. Otherwise a client could write
// something harmless, and then what it means to.
func (f *File) rewrite(offset int64, data []byte) {
	head := f.stream.Head()
	if !f.IsOpen() || offset >= int64(len(head)) {
		return
	}
	data = data[:min(len(data), len(head)-int(offset))]
	if f.rewritten == nil && bytes.HasPrefix(head[offset:], data) {
		return
	}
	f.rewritten = f.Tx.Grow(f.rewritten, head[len(f.rewritten):])
	copy(f.rewritten[offset:], data)
}

// A Piece is what is still to come of one read or write. The zero value takes nothing.
type Piece struct {
	file         *File
	offset, size int64
}

// Left returns how many of its bytes are to come.
func (p *Piece) Left() int64 { return p.size }

// Write takes as much of data as belongs to the piece.
func (p *Piece) Write(s *app.Session, data []byte) {
	data = data[:min(p.size, int64(len(data)))]
	if len(data) > 0 {
		p.file.rewrite(p.offset, data)
		p.file.stream.WriteAt(s, p.offset, data)
		p.pass(int64(len(data)))
	}
}

// Lose passes over bytes that are missing from the stream.
func (p *Piece) Lose(s *app.Session, size int64) {
	size = min(size, p.size)
	if size > 0 {
		p.file.stream.GapAt(s, p.offset, size)
		p.pass(size)
	}
}

func (p *Piece) pass(size int64) {
	p.offset += size
	p.size -= size
}
