package app

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A Frame is a kind of stretch on the wire, such as a header or a whole message. Rules inspect each one by itself,
// after frame:NAME. Marking one costs nothing unless a rule does.
type Frame struct {
	Name string

	buffer Buffer
}

// Buffer returns the buffer that holds such a frame.
func (f *Frame) Buffer() *Buffer { return &f.buffer }

// StreamFrame is all that a parser reads in one direction. Every protocol has it, and no parser marks it.
var StreamFrame = &Frame{Name: "stream", buffer: Buffer{Name: "stream", Ways: BothWays, Long: true, Hidden: true, index: MaxBuffers - 1}}

// MaxBuffers is more than any table has. The last index is that of the StreamFrame, which is in none.
const MaxBuffers = 1024

// A Cutout says where the fields of a frame's transaction lay. A gap parts one field from the next.
type Cutout struct {
	ID       uint64 // from 1, among the frames of its direction that rules want
	Offset   int64  // of the frame in its stream, or UnknownOffset
	Size     int64  // of the frame, as far as is known
	IsRest   bool   // the first field is not the start of the frame
	Complete bool   // the frame has ended
}

// UnknownOffset is that of a frame that the parser has put together itself.
const UnknownOffset = -1

// UntilClosed is the size of a frame that CloseFrame will end.
const UntilClosed = -1

const (
	streamPiece = 2500 // bytes of the StreamFrame that are inspected together, as in Suricata
	frameSeam   = 512  // bytes of a long frame that are inspected again with its next piece
)

// A framer cuts frames out of the bytes that a parser uses.
type framer struct {
	open      []openFrame
	data      []byte    // of the call of Parse in hand
	position  [2]int64  // of that data, or the next, in its stream
	count     [2]uint64 // of the frames so far
	streaming [2]bool   // the StreamFrame is open
	nested    bool      // the parser that is running reads no bytes of the wire
}

// An openFrame counts from the start of the data that Parse is given next, or has been given.
type openFrame struct {
	*Frame
	Cutout
	dir        Direction
	start, end int
	data       []byte
	gaps       []int // where in data bytes are missing
	seen       int   // how much of data has been shown before
}

const noEnd = int(^uint(0) >> 1)

func (s *Session) wantsFrame(frame *Frame) bool {
	return s.Wanted.Has(&frame.buffer) && !s.frames.nested
}

func (f *framer) begin(frame *Frame, dir Direction, at int) openFrame {
	f.count[dir]++
	return openFrame{Frame: frame, Cutout: Cutout{ID: f.count[dir], Offset: f.position[dir] + int64(at)}, dir: dir, start: at, end: noEnd}
}

// AddFrame marks a frame that the parser has whole.
func (s *Session) AddFrame(frame *Frame, dir Direction, data []byte) {
	if !s.wantsFrame(frame) || len(data) == 0 {
		return
	}
	wire := s.frames.data
	at := cap(wire) - cap(data)
	whole := s.frames.begin(frame, dir, at)
	if at < 0 || at >= len(wire) || &wire[at] != &data[0] {
		whole.Offset = UnknownOffset
	}
	whole.data, whole.Size, whole.Complete = data, int64(len(data)), true
	s.showFrame(&whole, false)
}

// OpenFrame marks a frame that starts at an offset in the data of this call of Parse, and may go on beyond it.
// The call must use some of its data.
func (s *Session) OpenFrame(frame *Frame, dir Direction, at, size int) {
	if !s.wantsFrame(frame) {
		return
	}
	s.CloseFrame(frame, dir, at)
	open := s.frames.begin(frame, dir, at)
	if size != UntilClosed {
		open.end = at + size
	}
	s.frames.open = append(s.frames.open, open)
}

// CloseFrame ends an open frame before an offset in the data of this call of Parse.
func (s *Session) CloseFrame(frame *Frame, dir Direction, at int) {
	for i := range s.frames.open {
		if open := &s.frames.open[i]; open.Frame == frame && open.dir == dir {
			open.end = min(open.end, at)
		}
	}
}

// Parse calls a parser, and fills the open frames with what it has used.
func (s *Session) Parse(parser Parser, dir Direction, data []byte) (used int) {
	f := &s.frames
	_, standsAlone := parser.(DatagramReader)
	switch {
	case standsAlone: // the session serves other flows too
		f.count = [2]uint64{}
	case !f.streaming[dir] && s.wantsFrame(StreamFrame):
		f.streaming[dir] = true
		s.OpenFrame(StreamFrame, dir, 0, UntilClosed)
	}
	f.data = data
	used = parser.Parse(s, dir, data)
	f.data = nil
	f.position[dir] += int64(used)
	if len(f.open) > 0 {
		s.fillFrames(dir, data[:used], 0)
		isDrained := used == 0 || used == len(data)
		s.showDueFrames(dir, isDrained, standsAlone)
	}
	return used
}

// Gap calls a parser. The open frames go on after the gap, if they reach so far.
func (s *Session) Gap(parser Parser, dir Direction, size int64, rest []byte) {
	s.frames.position[dir] += size
	s.fillFrames(dir, rest, int(size)-len(rest))
	s.showDueFrames(dir, false, false)
	parser.Gap(s, dir, size, rest)
}

// End calls a parser, and ends the open frames.
func (s *Session) End(parser Parser, dir Direction, rest []byte) {
	s.fillFrames(dir, rest, 0)
	s.showDueFrames(dir, true, true)
	parser.End(s, dir, rest)
}

func (s *Session) endFrames() {
	for _, dir := range Directions {
		s.showDueFrames(dir, true, true)
	}
	s.frames.streaming = [2]bool{}
}

// fillFrames gives the open frames the next bytes, after which some may be missing.
func (s *Session) fillFrames(dir Direction, next []byte, missing int) {
	for i := range s.frames.open {
		open := &s.frames.open[i]
		if open.dir != dir {
			continue
		}
		start, end := open.advance(len(next))
		open.data = append(open.data, next[start:end]...)
		*s.Pool.Account += end - start
		if start, end := open.advance(missing); start < end {
			open.gaps = append(open.gaps, len(open.data))
		}
	}
}

// advance returns the frame's part of so many next bytes, and counts on from their end.
func (open *openFrame) advance(size int) (start, end int) {
	end = min(max(open.end, 0), size)
	start = min(open.start, end)
	open.Size += int64(end - start)
	open.start = max(open.start-size, 0)
	if open.end != noEnd {
		open.end -= size
	}
	return start, end
}

// showDueFrames shows those that have ended, and a piece of each that has gathered enough.
func (s *Session) showDueFrames(dir Direction, isDrained, isLast bool) {
	for i := range s.frames.open {
		open := &s.frames.open[i]
		held := len(open.data)
		isFull := held+len(open.gaps) >= limit.MaxMessage || open.Frame == StreamFrame && isDrained && held-open.seen >= streamPiece
		switch {
		case open.dir != dir:
		case open.end <= 0 || isLast:
			open.Complete = open.end <= 0
			s.showFrame(open, !open.Complete && open.end != noEnd)
			open.Frame, open.data = nil, nil
		case isFull:
			s.showFrame(open, true)
			open.keepSeam()
		}
		*s.Pool.Account -= held - len(open.data)
	}
	s.frames.open = slices.DeleteFunc(s.frames.open, func(open openFrame) bool { return open.Frame == nil })
}

func (open *openFrame) keepSeam() {
	from := max(len(open.data)-frameSeam, 0)
	if len(open.gaps) > 0 {
		from = max(from, open.gaps[len(open.gaps)-1])
	}
	open.data = append(open.data[:0], open.data[from:]...)
	open.seen, open.gaps, open.IsRest = len(open.data), nil, true
}

// showFrame puts a frame in a transaction of its own, so that a rule fires once on each.
func (s *Session) showFrame(open *openFrame, isCut bool) {
	if len(open.data) == open.seen {
		return
	}
	tx := s.BeginMessage(open.dir)
	s.NextID--
	s.unfinished--
	tx.Frame = open.Frame
	tx.Cutout = new(open.Cutout)
	tx.logged = true
	tx.complete = both
	if open.end > 0 && open.end != noEnd {
		tx.Cutout.Size += int64(open.end)
	}
	data, start, seen := tx.Keep(open.data), 0, open.seen
	add := func(end int, isCut bool) {
		if end > start {
			tx.addField(Field{Data: data[start:end], Buffer: &open.buffer, Direction: open.dir, Cut: isCut, Seen: int32(seen)})
		} else if start == 0 {
			tx.Cutout.IsRest = true
		}
		start, seen = end, 0
	}
	for _, gap := range open.gaps {
		add(gap, true)
	}
	add(len(data), isCut)
}
