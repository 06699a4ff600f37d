package app

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A marker is a parser that marks one frame, from the start of its stream.
type marker struct {
	DatagramReader
	frame       *Frame
	start, size int
}

func (m *marker) Parse(s *Session, dir Direction, data []byte) int {
	if m.frame != nil {
		s.OpenFrame(m.frame, dir, m.start, m.size)
		m.frame = nil
	}
	return len(data)
}

// A plain model: the stretches of the frame that came, whatever the calls that brought them.
func TestAFrameGoesOnAfterGaps(t *testing.T) {
	frame := &Frame{Name: "part", buffer: Buffer{index: MaxBuffers - 2}}
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, m := newSession(nil), &marker{frame: frame, start: random.IntN(20), size: 1 + random.IntN(60)}
		s.Wanted.Add(frame.Buffer())
		var want []string
		var hasStart, joins bool
		for at := 0; at < 100; {
			piece := make([]byte, 1+random.IntN(15))
			isLost := at > 0 && random.IntN(4) == 0
			for i := range piece {
				piece[i] = byte(at)
				isTaken := !isLost && at >= m.start && at < m.start+m.size
				if isTaken && !joins {
					want = append(want, "")
				}
				if isTaken {
					want[len(want)-1] += string(piece[i : i+1])
				}
				hasStart, joins = hasStart || isTaken && at == m.start, isTaken
				at++
			}
			if isLost {
				s.Gap(m, ToServer, int64(len(piece)), nil)
			} else {
				s.Parse(m, ToServer, piece)
			}
		}
		var got []string
		for _, view := range s.AppendViews(nil, ToServer, false) {
			for _, field := range view.Fields {
				got = append(got, string(field.Data))
			}
			if c := *view.Tx.Cutout; c != (Cutout{1, int64(m.start), int64(m.size), !hasStart, true}) {
				t.Fatalf("seed %d: %+v", seed, c)
			}
		}
		if !slices.Equal(got, want) || *s.Pool.Account != 0 {
			t.Fatalf("seed %d: got %q, want %q, and %d bytes are held", seed, got, want, *s.Pool.Account)
		}
	}
}
