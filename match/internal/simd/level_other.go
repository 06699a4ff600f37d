//go:build !amd64 || purego

package simd

func bestLevel() Level { return Portable }

// At the portable level nothing calls the assembly. These stand in for its declarations.
var (
	walkLanes, walkLanesAhead            func(*uint32, *[256]uint32, *byte, int, *uint32)
	listBitsAVX2, listBitsAVX512         func(*uint64, int, *uint32) int
	markBitAVX2, markBitAVX512           func(*uint32, int, int, *uint64)
	markGateAVX2, markGateAVX512         func(*Gate, *byte, int, *uint64)
	markAlphabetAVX2, markAlphabetAVX512 func(*Gate, *byte, int, *uint64)
	markByteAVX2, markByteAVX512         func(byte, byte, *byte, int, *uint64)
	markRunsAVX2, markRunsAVX512         func(*byte, int, *uint64)
	hashRun4AVX2, hashRun4AVX512         func(*Table, *[64]byte, int, *byte, int, *hashed)
	hashRun8AVX2, hashRun8AVX512         func(*Table, *[64]byte, int, *byte, int, *hashed)
	probeRun4AVX2, probeRun4AVX512       func(*Table, *[64]byte, int, *byte, int, *hashed, *uint64)
	probeRun8AVX2, probeRun8AVX512       func(*Table, *[64]byte, int, *byte, int, *hashed, *uint64)
	hashListAVX2, hashListAVX512         func(*Table, *byte, *uint32, int, *hashed)
	probeAVX2, probeAVX512               func(*uint32, *hashed, int, *uint64)
)
