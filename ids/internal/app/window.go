package app

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/magic"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// maxWidening is how many times its limit a window may grow to, while what it holds unpacks to less than that.
const maxWidening = 16

// A window is the start of a file as it was on the wire, which is what rules get to see.
type window struct {
	data     []byte
	capacity int
	urgent   []UrgentByte

	shown     int  // how much of data rules have had
	scanned   int  // how much of that was no mere glimpse
	ownUsed   int  // how many OwnBytes decoders have used
	glimpsed  bool // they have had it only as the start of more
	wantsMore bool // it ends within a compressed stream
	hasRoom   bool // it unpacks to less than the limit
	clipped   bool // something lay beyond it
	isFull    bool // and has been shown for good
}

func (f *File) fillWindow(s *Session, piece []byte) {
	w := &f.window
	for len(piece) > 0 && !w.isFull {
		size := min(len(piece), w.capacity-len(w.data))
		f.appendToWindow(piece[:size])
		piece = piece[size:]
		if len(w.data) < w.capacity {
			return
		}
		f.Show(s)
		w.isFull = !w.hasRoom || w.capacity >= min(maxWidening*f.limit, limit.LargestBody)
		if !w.isFull {
			w.capacity *= 2
		}
	}
	if len(piece) > 0 {
		f.clip(s)
	}
}

func (f *File) clip(s *Session) {
	if !f.window.clipped {
		f.window.clipped = true
		s.Hits[limit.Body]++
		s.Tally.Note(tally.Clipped, f.info.Limit.Key)
	}
}

func (f *File) appendToWindow(piece []byte) {
	const growth = 4
	w := &f.window
	size := len(w.data) + len(piece)
	if size > cap(w.data) {
		roomy := min(growth*size, w.capacity)
		if f.info.Size >= int64(size) {
			roomy = int(min(int64(roomy), f.info.Size))
		}
		w.data = f.tx.move(w.data, roomy, w.shown > 0)
	}
	w.data = append(w.data, piece...)
}

// Show lets rules see the file now, as if it ended here. If more comes, they see all of it again.
func (f *File) Show(s *Session) {
	if f.IsOpen() && (len(f.window.data) > f.window.shown || f.window.glimpsed) {
		f.window.glimpsed = false
		f.publish(s)
	}
}

// Glimpse lets rules see the start of a file whose end may be long in coming, if it has doubled since they last did.
func (f *File) Glimpse(s *Session) {
	if f.IsOpen() && len(f.window.data) > 2*f.window.shown {
		first := len(f.tx.Fields)
		f.window.glimpsed = true
		s.withoutSavings(func() { f.publish(s) }) // they are for the whole file
		f.tx.MarkCut(first)
	}
}

// WantsMore reports whether the file was last shown with its compressed stream unfinished.
func (f *File) WantsMore() bool { return f.window.wantsMore && !f.window.isFull }

func (f *File) publish(s *Session) {
	w := &f.window
	w.shown = len(w.data)
	if f.info.Decode == nil && f.info.Split == nil && len(w.urgent)+len(f.info.Before) == 0 {
		f.addFile(w.data, f.addAsItIs)
		return
	}
	u := s.startUnpacking(f.limit)
	u.tx, u.dir = f.tx, f.dir
	if !w.glimpsed {
		u.OwnBytes = len(w.data) - w.ownUsed
		u.freeScan = len(w.data) - w.scanned
		w.scanned = len(w.data)
	}
	own := u.OwnBytes
	readings := f.info.readings(u, w.data)
	w.ownUsed += own - u.OwnBytes
	w.hasRoom = w.leavesRoom(u, readings)
	w.wantsMore = w.hasRoom && u.WantsMore
	f.forgetSeen()
	f.addReadings(u, readings, true)
	if len(w.urgent) > 0 && u.Spend(limit.Work(len(w.data))) {
		other := AppendWithUrgent(u.Room(len(w.data)+len(w.urgent)), w.data, w.urgent)
		f.addReadings(u, f.info.readings(u, other), false)
	}
	if len(f.info.Before) > 0 {
		f.addSeam(u)
	}
	if u.overflowed && !w.hasRoom {
		f.clip(s)
	}
	s.endUnpacking(u)
}

// leavesRoom reports whether more of the wire could add to the likeliest reading, within the limit.
func (w *window) leavesRoom(u *Unpacking, readings [][]byte) bool {
	switch {
	case u.overflowed || u.ranOut:
		return false
	case len(readings) == 0:
		return true
	case bytes.Equal(readings[0], w.data):
		return u.WantsMore
	}
	return len(readings[0]) < u.Limit
}

// addReadings shows them to rules. Of the main ones, the first is the file as far as its summary goes.
func (f *File) addReadings(u *Unpacking, readings [][]byte, areMain bool) {
	for i, data := range readings {
		isLikeliest := areMain && i == 0
		if f.info.Split != nil {
			f.addParts(u, data, isLikeliest)
			continue
		}
		f.addFile(u.Clip(data), u.show)
		if isLikeliest {
			f.noteUnpacked(u, data)
			f.noteSeen(f.info.Name, len(u.Clip(data)), u.overflowed || u.ranOut || u.Damaged || f.received > int64(len(f.window.data)))
		}
	}
}

func (f *File) addParts(u *Unpacking, container []byte, isLikeliest bool) {
	if f.info.Also != nil {
		u.show(f.info.Also, container)
	}
	number := 0
	for part := range f.info.Split(u, container) {
		first := len(f.tx.Fields)
		for _, name := range part.Names {
			f.tx.Add(FileName, f.dir, f.tx.Keep([]byte(name)))
		}
		f.addType(part.Data)
		u.show(FileData, u.Clip(part.Data))
		if !part.IsOther && !part.IsInner {
			number++
		}
		f.tx.markPart(first, number)
		if isLikeliest && !part.IsOther && f.follower != nil {
			f.noteSeen(f.nameOf(part), len(u.Clip(part.Data)), part.Incomplete || len(part.Data) >= u.Limit)
		}
	}
}

// markPart says of the fields from an index on that they are those of one file in a container.
func (tx *Transaction) markPart(first, number int) {
	for i := range tx.Fields[first:] {
		tx.Fields[first+i].Part = uint8(min(number, MaxParts))
	}
}

// addType says that there is a file, and of what type.
func (f *File) addType(head []byte) {
	if f.tx.session.Wanted.Has(FileToStore) {
		f.tx.Add(FileToStore, f.dir, nil)
	}
	if f.tx.session.Wanted.Has(&FileType.Buffer) {
		f.tx.AddNumber(FileType, f.dir, uint64(magic.Of(head)))
	}
}

func (f *File) addFile(data []byte, add func(*Buffer, []byte)) {
	if f.info.Also != nil {
		add(f.info.Also, data)
	}
	f.ShowName()
	f.addType(data)
	add(FileData, data)
}

func (f *File) addAsItIs(buffer *Buffer, data []byte) { f.tx.Add(buffer, f.dir, data) }

// addSeam shows the place where the file joins the one before it.
func (f *File) addSeam(u *Unpacking) {
	before := f.info.Before
	start := f.window.data[:min(len(f.window.data), len(before))]
	first := len(f.tx.Fields)
	f.addFile(append(append(u.Room(len(before)+len(start)), before...), start...), f.addAsItIs)
	for i := range f.tx.Fields[first:] {
		if field := &f.tx.Fields[first+i]; field.Buffer.Long {
			field.Seen = int32(len(before))
			field.Cut = true
		}
	}
}

// Tail returns the last bytes of the file, up to a number, if the window has them.
func (f *File) Tail(size int) []byte {
	if f.window.clipped {
		return nil
	}
	return f.window.data[max(len(f.window.data)-size, 0):]
}
