package replay

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/imagetest"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// loaded is a process of one binary, and of no memory that can be read.
type loaded struct{ binary *space.Binary }

func (l loaded) Binary(int, *perf.Mapping) *space.Binary { return l.binary }
func (loaded) ReadMemory(int, uint64, []byte) int        { return 0 }

func TestImageIsReplayedByItsOwnConventions(t *testing.T) {
	const rounds = 3
	file := imagetest.Load(t, imagetest.ABI(), imagetest.Overwrites)
	s := space.New(1, loaded{space.NewBinary(file)}, space.ProgramOnly)
	s.Map(perf.Mapping{Start: imagetest.Probe, End: imagetest.ClockSlot, Executable: true, Path: "/program"})
	registers := &perf.Registers{PC: imagetest.Probe, Known: x86.SetOf(x86.RSP, x86.RBX)}
	registers.General[x86.RSP] = dataAt
	registers.General[x86.RBX] = rounds
	var stack space.Stack
	s.Unwind(&perf.Sample{InUser: true, Registers: registers}, &stack)
	var r Replay
	r.Run(s, &stack, limits)

	counts := map[Kind]int{}
	for _, e := range r.Events {
		if e.Clock == imagetest.Clock || e.HasAddr && e.Addr == imagetest.Watched {
			counts[e.Kind]++
		}
	}
	if counts[Timer] != 2*rounds || counts[Load] != rounds || counts[Store] != rounds || counts[Flush] != rounds {
		t.Errorf("got these events of the clock and the watched line, by kind: %v", counts)
	}
}
