//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func vectorLevels() []Level {
	x86 := &cpu.X86
	switch {
	case !x86.HasAVX2 || !x86.HasBMI1 || !x86.HasPOPCNT:
		return nil
	case x86.HasAVX512F && x86.HasAVX512BW && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasAVX512VBMI && x86.HasAVX512VBMI2:
		return []Level{avx2(), avx512()}
	default:
		return []Level{avx2()}
	}
}

func avx2() Level {
	l := portable
	l.Name = "avx2"
	l.Costs = avx2Costs
	l.markGate = markGateAVX2
	l.markAlphabet = markAlphabetAVX2
	l.markByte = markByteAVX2
	l.markRuns = markRunsAVX2
	l.markBit = markBitAVX2
	l.listBits = listBitsAVX2
	l.walkLanes = walkLanesAMD64
	l.walkLanesAhead = walkLanesAheadAMD64
	l.probeInStages(&stages{
		short:    runStages{hash: hashRun4AVX2, probeAndHash: probeRun4AVX2},
		long:     runStages{hash: hashRun8AVX2, probeAndHash: probeRun8AVX2},
		hashList: hashListAVX2,
		probe:    probeAVX2,
	})
	l.probePairsInStages(&stages{short: runStages{hash: hashPairsAVX2, probeAndHash: probeAndHashPairsAVX2}, probe: probePairsAVX2})
	return l
}

// avx512 has the costs of avx2, since the time goes to loads from tables, which are separate at both.
func avx512() Level {
	l := avx2()
	l.Name = "avx512"
	l.markGate = markGateAVX512
	l.markAlphabet = markAlphabetAVX512
	l.markByte = markByteAVX512
	l.markRuns = markRunsAVX512
	l.markBit = markBitAVX512
	l.listBits = listBitsAVX512
	l.probeInStages(&stages{
		short:    runStages{hash: hashRun4AVX512, probeAndHash: probeRun4AVX512},
		long:     runStages{hash: hashRun8AVX512, probeAndHash: probeRun8AVX512},
		hashList: hashListAVX512,
		probe:    probeAVX512,
	})
	l.probePairsInStages(&stages{short: runStages{hash: hashPairsAVX512, probeAndHash: probeAndHashPairsAVX512}, probe: probePairsAVX512})
	return l
}

// probePairsInStages takes stages that work as for a run of short keys, on the table of a Pairs.
func (l *Level) probePairsInStages(s *stages) {
	l.probePairs = func(p *Pairs, text []byte, n int, keys *hashed, bitmap []uint64) {
		s.probeRun(&p.table, text, n, 1, keys, bitmap)
	}
}
