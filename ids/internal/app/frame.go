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

// UntilClosed is the size of a frame that CloseFrame will end.
const UntilClosed = -1

// A framer cuts frames out of the bytes that a parser uses.
type framer struct {
	open   []openFrame
	nested bool // the parser that is running reads no bytes of the wire
}

// An openFrame counts from the start of the data that Parse is given next, or has been given.
type openFrame struct {
	*Frame
	dir        Direction
	start, end int
	data       []byte
}

const noEnd = int(^uint(0) >> 1)

func (s *Session) wantsFrame(frame *Frame) bool {
	return s.Wanted.Has(&frame.buffer) && !s.frames.nested
}

// AddFrame marks a frame that the parser has whole.
func (s *Session) AddFrame(frame *Frame, dir Direction, data []byte) {
	if s.wantsFrame(frame) {
		s.showFrame(frame, dir, data, false)
	}
}

// OpenFrame marks a frame that starts at an offset in the data of this call of Parse, and may go on beyond it.
// The call must use some of its data.
func (s *Session) OpenFrame(frame *Frame, dir Direction, at, size int) {
	if !s.wantsFrame(frame) {
		return
	}
	s.CloseFrame(frame, dir, at)
	end := noEnd
	if size != UntilClosed {
		end = at + size
	}
	s.frames.open = append(s.frames.open, openFrame{Frame: frame, dir: dir, start: at, end: end})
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
	used = parser.Parse(s, dir, data)
	if len(s.frames.open) > 0 {
		s.fillFrames(dir, data[:used], false)
	}
	return used
}

// Gap calls a parser. The open frames end before the gap.
func (s *Session) Gap(parser Parser, dir Direction, size int64, rest []byte) {
	s.fillFrames(dir, rest, true)
	parser.Gap(s, dir, size, rest)
}

// End calls a parser, and ends the open frames.
func (s *Session) End(parser Parser, dir Direction, rest []byte) {
	s.fillFrames(dir, rest, true)
	parser.End(s, dir, rest)
}

func (s *Session) endFrames() {
	for _, dir := range Directions {
		s.fillFrames(dir, nil, true)
	}
}

func (s *Session) fillFrames(dir Direction, used []byte, isLast bool) {
	for i := range s.frames.open {
		open := &s.frames.open[i]
		if open.dir != dir {
			continue
		}
		open.take(used)
		isFull := len(open.data) >= limit.MaxMessage
		if open.end <= 0 || isFull || isLast {
			isCut := open.end > 0 && (open.end != noEnd || isFull)
			s.showFrame(open.Frame, dir, open.data, isCut)
			open.Frame = nil
		}
	}
	s.frames.open = slices.DeleteFunc(s.frames.open, func(open openFrame) bool { return open.Frame == nil })
}

// take copies the frame's part of the next bytes, and counts on from their end.
func (open *openFrame) take(used []byte) {
	end := min(max(open.end, 0), len(used))
	open.data = append(open.data, used[min(open.start, end):end]...)
	open.start = max(open.start-len(used), 0)
	if open.end != noEnd {
		open.end -= len(used)
	}
}

// showFrame puts a frame in a transaction of its own, so that a rule fires once on each.
func (s *Session) showFrame(frame *Frame, dir Direction, data []byte, isCut bool) {
	if len(data) == 0 {
		return
	}
	tx := s.BeginMessage(dir)
	s.NextID--
	s.unfinished--
	tx.Frame = frame
	tx.logged = true
	tx.complete = both
	tx.addField(Field{Data: tx.Keep(data), Buffer: &frame.buffer, Direction: dir, Cut: isCut})
}
