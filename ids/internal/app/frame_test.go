package app

import (
	"bytes"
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

// play sends bytes that are their own offsets, in random pieces of which some are lost. It returns a plain model:
// the stretches of the frame that came.
func (m *marker) play(s *Session, random *rand.Rand) (stretches [][]byte) {
	last := -2
	for at := 0; at < 100; {
		piece := make([]byte, 1+random.IntN(15))
		if at > 0 && random.IntN(4) == 0 {
			s.Gap(m, ToServer, int64(len(piece)), nil)
			at += len(piece)
			continue
		}
		for i := range piece {
			piece[i] = byte(at)
			if at >= m.start && at < m.start+m.size {
				if at != last+1 {
					stretches = append(stretches, nil)
				}
				stretches[len(stretches)-1] = append(stretches[len(stretches)-1], piece[i])
				last = at
			}
			at++
		}
		s.Parse(m, ToServer, piece)
	}
	return stretches
}

func TestAFrameGoesOnAfterGaps(t *testing.T) {
	frame := &Frame{Name: "part", buffer: Buffer{index: MaxBuffers - 2}}
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, m := newSession(nil), &marker{frame: frame, start: random.IntN(20), size: 1 + random.IntN(60)}
		s.Wanted.Add(frame.Buffer())
		want := m.play(s, random)
		var got [][]byte
		for _, view := range s.AppendViews(nil, ToServer, false) {
			got = slices.AppendSeq(got, view.Fields.All(frame.Buffer(), ToServer))
			isRest := int(got[0][0]) != m.start
			if c := *view.Tx.Cutout; c != (Cutout{1, int64(m.start), int64(m.size), isRest, true}) {
				t.Fatalf("seed %d: %+v", seed, c)
			}
		}
		if !slices.EqualFunc(got, want, bytes.Equal) || *s.Pool.Account != 0 {
			t.Fatalf("seed %d: got %v, want %v, and %d bytes are held", seed, got, want, *s.Pool.Account)
		}
	}
}
