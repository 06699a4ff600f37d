package replay

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

const codeAt, dataAt = 0x10000, 0x20000

// generated is a process with some code in memory that no file holds, and nothing else to read.
type generated []byte

func (generated) Binary(int, *perf.Mapping) *space.Binary { return nil }

func (g generated) ReadMemory(_ int, addr uint64, into []byte) int {
	if addr-codeAt >= uint64(len(g)) {
		return 0
	}
	return copy(into, g[addr-codeAt:])
}

var limits = Limits{Total: 2000, Quiet: 1000, Assumed: 100, Rounds: 2, Lines: 64, Timers: 100}

// run replays from an offset in the code, with every register pointing at the data.
func run(code string, offset uint64) (r Replay) {
	s := space.New(1, generated(code), space.ProgramOnly)
	s.Map(perf.Mapping{Start: codeAt, End: codeAt + uint64(len(code)), Executable: true})
	registers := &perf.Registers{PC: codeAt + offset, Known: ^x86.RegSet(0)}
	for i := range registers.General {
		registers.General[i] = dataAt
	}
	var stack space.Stack
	s.Unwind(&perf.Sample{InUser: true, Registers: registers, Stack: make([]byte, 64)}, &stack)
	r.Run(s, &stack, limits)
	return r
}

const (
	flushRAX   = "\x0f\xae\x38"
	nextLine   = "\x48\x83\xc0\x40" // add rax, 64
	readTimer  = "\x0f\x31"         // which overwrites rax
	leaRAXRBX  = "\x48\x8d\x43\x40" // lea rax, [rbx+64]
	loadRAX    = "\x48\x8b\x80\x00\x10\x00\x00"
	stopsThere = "\x0f\x0b"
)

func TestFlushIsNamedOnlyFromLiveRegisters(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string // the sample
		want          uint64
	}{
		"ahead":              {"", nextLine + flushRAX, dataAt + 64},
		"worked out afresh":  {"", readTimer + leaRAXRBX + flushRAX, dataAt + 64},
		"ahead, but dead":    {"", readTimer + flushRAX, 0},
		"from unread memory": {"", loadRAX + flushRAX, 0},
		"behind":             {flushRAX, "", dataAt},
		"behind, but dead":   {flushRAX + readTimer, "", 0},
	} {
		var got uint64
		for _, e := range run(test.before+test.after+stopsThere, uint64(len(test.before))).Events {
			if e.Kind == Flush && e.HasAddr {
				got = e.Addr
			}
		}
		if got != test.want {
			t.Errorf("%s: got %#x, want %#x", name, got, test.want)
		}
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(readTimer+leaRAXRBX+flushRAX+"\xe8\x02\x00\x00\x00\x75\xf0\xc3", uint8(2))
	f.Fuzz(func(t *testing.T, code string, offset uint8) {
		if r := run(code, uint64(offset)); r.Steps > limits.Total || len(r.Events) > 5*limits.Total {
			t.Errorf("%d steps, %d events", r.Steps, len(r.Events))
		}
	})
}
