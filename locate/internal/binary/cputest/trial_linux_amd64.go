package cputest

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	windowSize = 512
	lineSize   = 64
)

// State is the registers, and a window of memory that holds the stack and every operand.
type State struct {
	Registers
	WindowStart uint64
	Window      []byte
}

// Load returns the bytes at addr as a number, if they lie in the window.
func (s *State) Load(addr uint64, size int) (value uint64, ok bool) {
	at := addr - s.WindowStart
	if at >= windowSize || at+uint64(size) > windowSize {
		return 0, false
	}
	var word [8]byte
	copy(word[:], s.Window[at:][:size])
	return binary.LittleEndian.Uint64(word[:]), true
}

// Trial is an instruction, and what it did.
type Trial struct {
	Inst          x86.Inst
	Code          []byte
	Before, After State
}

func (t *Trial) String() string {
	return fmt.Sprintf("%s (% x)", t.Inst.Text(t.Code, func(uint64) string { return "" }), t.Code)
}

// Trials yields a number of instructions that ran without a fault. They are the same on each run
// but for their addresses.
func Trials(t *testing.T, mix Mix, count int) iter.Seq[*Trial] {
	return func(yield func(*Trial) bool) {
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		child := Start(t, self)
		start := child.Registers()
		g := generator{
			Rand:        rand.New(rand.NewPCG(1, uint64(mix))),
			mix:         mix,
			codeAt:      start.PC,
			windowStart: (start.General[x86.RSP] - 2*windowSize) &^ (windowSize - 1),
		}
		for left := count; left > 0; {
			trial := g.trial()
			if trial == nil || !child.run(trial) {
				continue
			}
			left--
			if !yield(trial) {
				return
			}
		}
	}
}

// run fills in what a trial did, and reports whether it did not fault.
func (c *Child) run(trial *Trial) bool {
	before := &trial.Before
	var padded [x86.MaxLen + 1]byte // to whole words, which take the fewest calls
	copy(padded[:], trial.Code)
	_, err := syscall.PtracePokeText(c.PID, uintptr(before.PC), padded[:])
	c.must(err)
	c.write(before.WindowStart, before.Window)
	c.setRegisters(before.Registers)
	ran := c.Step()
	for ran && trial.Inst.Repeats() && c.Registers().PC == before.PC {
		ran = c.Step()
	}
	if ran {
		trial.After = State{c.Registers(), before.WindowStart, c.Read(before.WindowStart, windowSize)}
	}
	return ran
}
