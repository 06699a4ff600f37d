//go:build !amd64 || purego

package simd

func bestLevel() Level { return Portable }

// At the portable level nothing calls the assembly. These stand in for its declarations.
var (
	walkLanes                        func(*uint32, *[256]byte, *byte, int, *uint32)
	selectOddAVX2, selectOddAVX512   func(*uint32, int, *uint32) int
	selectGateAVX2, selectGateAVX512 func(*Gate, *byte, int, int, *uint32) int
	selectByteAVX2, selectByteAVX512 func(byte, byte, *byte, int, int, *uint32) int
	probeListAVX2, probeListAVX512   func(*Bloom, *byte, int, *uint32, int, *uint32, *uint32) int

	probeRun4AVX2, probeRun8AVX2, probeRun4AVX512, probeRun8AVX512 func(*Bloom, *runShape, *byte, int, int, *uint32, *uint32) int
)
