package app

import (
	"cmp"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

// A FileInfo is what a protocol knows of a file when it starts.
type FileInfo struct {
	// These belong to the transaction.
	Name       []byte
	OtherNames [][]byte // that a receiver might give it instead
	Before     []byte   // the end of a file that this one may be the rest of

	Size  int64 // on the wire, if that was announced
	Range Range // set if it is one range of a larger file, as the protocol counts: both ends are in it
	Total int64 // the size of that file, if it is known

	// Decode and Split may be called after the transaction is gone, on another goroutine.
	Decode Decoder  // nil if the bytes on the wire are the file's
	Split  Splitter // set for a container, whose parts are the files

	Limit  *setting.Setting // how much of a file is inspected; nil means setting.FileLimit
	Window int              // how much of a container is, if that is more
	Also   *Buffer          // gets the decoded bytes too, before any split
}

func (info *FileInfo) readings(u *Unpacking, wire []byte) [][]byte {
	if info.Decode == nil {
		return [][]byte{wire}
	}
	readings := info.Decode(u, wire)
	u.work += u.setAside
	u.setAside = 0
	return readings
}

// A File is the one way in for the bytes of a file or a body, whatever protocol carries it. It feeds file.data,
// file.name and the hook. The zero value is closed, and a closed file ignores all calls.
//
// Rules see the file's window when that is full or the file ends, so what they see does not depend on
// packets or chunks. Pieces are put in order. A hole that never fills is passed over: rules see the bytes on
// either side of it, joined, and the hook counts the file as incomplete.
type File struct {
	info FileInfo
	tx   *Transaction
	dir  Direction

	limit  int
	window window
	named  bool // file.name has been added

	received int64         // bytes that were passed on
	next     int64         // the offset after them
	furthest int64         // the offset after all that was seen
	early    stream.Stream // pieces beyond next
	holed    bool
	cutShort bool

	whole    gatherer
	follower *follower // nil if the file gets no summary
}

// OpenFile starts a file in one direction of a transaction. Close it before that direction is finished.
func (s *Session) OpenFile(f *File, tx *Transaction, dir Direction, info FileInfo) {
	info.Limit = cmp.Or(info.Limit, setting.FileLimit)
	*f = File{info: info, tx: tx, dir: dir, limit: s.Settings.Int(info.Limit), whole: gatherer{filter: s.Hook}}
	f.window.capacity = max(f.limit, info.Window)
	f.startFollowing(s)
	s.latestFile[dir] = f
}

// Recode replaces the file's Decoder, once its encoding proves other than it seemed.
func (f *File) Recode(decode Decoder) {
	if decode != nil {
		f.followAsEncoded()
	}
	f.info.Decode = decode
}

// IsOpen reports whether the file has been opened and not closed.
func (f *File) IsOpen() bool { return f.tx != nil }

// Satisfied reports whether neither rules, the hook nor a summary want any more of the file.
func (f *File) Satisfied() bool {
	return f.window.isFull && !f.whole.isGathering() && f.follower == nil
}

// Received returns how many bytes have been passed on, holes aside.
func (f *File) Received() int64 { return f.received }

// ShowName lets rules see the name now, and not only with the data.
func (f *File) ShowName() {
	if !f.IsOpen() || f.named {
		return
	}
	f.named = true
	f.tx.Add(FileName, f.dir, f.info.Name)
	for _, name := range f.info.OtherNames {
		f.tx.Add(FileName, f.dir, name)
	}
}

// Write takes the piece that follows the last.
func (f *File) Write(s *Session, piece []byte) {
	if !f.IsOpen() {
		return
	}
	f.received += int64(len(piece))
	f.next += int64(len(piece))
	f.whole.write(s, &f.info, piece)
	f.follow(s, piece)
	f.fillWindow(s, piece)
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
	isFollowed := f.whole.isGathering() || f.follower != nil && f.follower.needs.AreWhole()
	return offset < int64(f.window.capacity) || isFollowed && offset-f.next < limit.MaxFileLead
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
	f.Show(s)
	lacksEnd := f.next < max(f.furthest, f.info.Size)
	if gathered, wanted := f.whole.finish(s, &f.info, f.holed, f.cutShort || lacksEnd); wanted {
		f.tx.Gathered[f.dir] = append(f.tx.Gathered[f.dir], gathered)
	}
	f.summarise(s, lacksEnd || f.cutShort && !f.hasAllAnnounced())
	f.tx = nil
}

// hasAllAnnounced reports whether a size or a range was announced, and has come.
func (f *File) hasAllAnnounced() bool {
	if r := f.info.Range; r.High > 0 {
		return uint64(f.next) > r.High-r.Low
	}
	return f.info.Size > 0 && f.next >= f.info.Size
}
