//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// Every arm64 processor has NEON. Asking lets GODEBUG switch it off.
func vectorLevels() []Level {
	if !cpu.ARM64.HasASIMD {
		return nil
	}
	return []Level{neon()}
}

// neon has costs that are reckoned from its instructions, at three a cycle, and not from a clock.
// ListProbe is to RunProbe as it was timed with AVX2.
func neon() Level {
	l := portable
	l.Name = "neon"
	l.Costs = Costs{Gate: 0.35, Byte: 0.15, RunProbe: 1.8, ListProbe: 3.4}
	l.markGate = markGateNEON
	l.markAlphabet = markAlphabetNEON
	l.markByte = markByteNEON
	l.markRuns = markRunsNEON
	l.markBit = markBitNEON
	l.listBits = listBitsNEON
	l.walkLanes = walkLanesARM64
	l.walkLanesAhead = walkLanesARM64
	l.probeInStages(&stages{
		short:    runStages{hash: hashRun4NEON, probeAndHash: probeRun4NEON},
		long:     runStages{hash: hashRun8NEON, probeAndHash: probeRun8NEON},
		hashList: hashListNEON,
		probe:    probeNEON,
	})
	return l
}

//go:noescape
func listBitsNEON(bitmap []uint64, n int, out []uint32) int

//go:noescape
func markGateNEON(gate *Gate, text []byte, n int, bitmap []uint64)

//go:noescape
func markAlphabetNEON(gate *Gate, text []byte, n int, bitmap []uint64)

//go:noescape
func markByteNEON(want, ignore byte, text []byte, n int, bitmap []uint64)

//go:noescape
func markRunsNEON(text []byte, n int, bitmap []uint64)

//go:noescape
func walkLanesARM64(cells []uint32, columns *[256]uint32, text []byte, laneLen int, states []uint32)

//go:noescape
func markBitNEON(values []uint32, shift, n int, bitmap []uint64)

//go:noescape
func probeNEON(words *uint32, keys *hashed, n int, bitmap *uint64)

//go:noescape
func hashRun4NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)

//go:noescape
func hashRun8NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)

//go:noescape
func probeRun4NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed, bitmap *uint64)

//go:noescape
func probeRun8NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed, bitmap *uint64)

//go:noescape
func hashListNEON(table *Table, text *byte, list *uint32, n int, keys *hashed)
