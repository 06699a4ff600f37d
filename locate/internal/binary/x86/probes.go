package x86

// Clock tells apart the instructions that read a timer.
type Clock uint8

// The clocks.
const (
	RDTSC Clock = iota
	RDTSCP
	RDPMC
	RDPRU
)

func (c Clock) String() string { return [...]string{"rdtsc", "rdtscp", "rdpmc", "rdpru"}[c] }

// Waits reports whether the clock is read only once earlier instructions are done, as at a fence.
func (c Clock) Waits() bool { return c == RDTSCP }

// Clock returns the clock that a Timer reads.
func (in *Inst) Clock() Clock {
	switch {
	case in.Is(Rdtsc):
		return RDTSC
	case in.Is(Rdpmc):
		return RDPMC
	case in.SystemForm() == Rdtscp:
		return RDTSCP
	}
	return RDPRU
}

// Flushes reports whether the instruction may put a line out of the cache, as clwb does on many
// processors.
func (in *Inst) Flushes() bool { return in.Class == Flush || in.Class == WriteBack }

const (
	escapeTo0F     = 0x0f
	registerModRM  = 0xc0 // and all above it
	writeBackDigit = 6
	flushDigit     = 7
)

// bytes returns an opcode of the map 0F, and what follows it.
func (c Code) bytes(following ...byte) []byte {
	return append([]byte{escapeTo0F, byte(c)}, following...)
}

// TimerBytes lists the opcodes of the timers, for a search that does not decode. It may find them
// inside other instructions too.
func TimerBytes() [][]byte {
	return [][]byte{
		Rdtsc.bytes(),
		Rdpmc.bytes(),
		SystemGroup.bytes(registerModRM | byte(Rdtscp)),
		SystemGroup.bytes(registerModRM | byte(Rdpru)),
	}
}

// FlushBytes is like TimerBytes for the instructions that flush.
func FlushBytes() (opcodes [][]byte) {
	for modRM := range byte(registerModRM) {
		if digit := modRM >> 3 & 7; digit == flushDigit || digit == writeBackDigit {
			opcodes = append(opcodes, StateGroup.bytes(modRM))
		}
	}
	return opcodes
}

// ProbeBytes is a short list of what every flush and timer holds, and some other instructions too.
func ProbeBytes() [][]byte {
	return [][]byte{StateGroup.bytes(), Rdtsc.bytes(), Rdpmc.bytes(), SystemGroup.bytes()}
}

// Endbr64 is the instruction that marks where an indirect jump may land.
const Endbr64 = "\xf3\x0f\x1e\xfa"
