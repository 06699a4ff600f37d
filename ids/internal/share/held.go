package share

import "github.com/pinspot/pinspot/ids/internal/app"

// A Held is as much of a message as a parser has waited for. One read or write may be far longer.
type Held struct {
	Data []byte
	Size int // of the whole
	Dir  app.Direction

	// GoesOn says that Data starts that of a call of Parse, and that further calls will bring the rest.
	GoesOn bool
}

// IsWhole reports whether Data is all of the message.
func (h *Held) IsWhole() bool { return len(h.Data) == h.Size }

// Mark marks the frame between two offsets, or what the message has of it.
func (h *Held) Mark(s *app.Session, frame *app.Frame, start, end int) {
	end = min(end, h.Size)
	if end > len(h.Data) && h.GoesOn {
		s.OpenFrame(frame, h.Dir, start, end-start)
		return
	}
	end = min(end, len(h.Data))
	s.AddFrame(frame, h.Dir, h.Data[min(start, end):end])
}
