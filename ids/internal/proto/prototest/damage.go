package prototest

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// CheckDamaged plays a whole conversation so many times, each with a few bytes changed or lost, which reaches states
// that four turns of Fuzz do not. The result must not depend on the pieces.
func (p Player) CheckDamaged(t *testing.T, turns []Turn, times int) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range times {
		damaged := slices.Clone(turns)
		for range 1 + random.IntN(4) {
			turn := &damaged[random.IntN(len(damaged))]
			if turn.Data == "" {
				continue
			}
			data, at := []byte(turn.Data), random.IntN(len(turn.Data))
			switch random.IntN(8) {
			case 0:
				data, turn.Lost = data[:at], int64(len(data)-at)
			case 1:
				data[at] = 0xff
			default:
				data[at] += byte(random.IntN(32) - 16)
			}
			turn.Data = string(data)
		}
		if whole, cut := p.Play(t, damaged), p.play(t, damaged, 7); !slices.Equal(whole.Lines, cut.Lines) {
			t.Fatalf("in pieces:\n%s\nwhole:\n%s", cut, whole)
		}
	}
}
