package filter

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/pinspot/pinspot/match/internal/simd"
)

func TestACensusKeepsEveryCommonPiece(t *testing.T) {
	r, hasher := rand.New(rand.NewPCG(1, 2)), simd.NewHasher(4, false)
	const common, repeats = 300, 12
	pieces := make([][]byte, common)
	for i := range pieces {
		pieces[i] = binary.LittleEndian.AppendUint32(nil, r.Uint32())
	}
	var sample [][]byte
	for range repeats {
		sample = append(sample, pieces...)
	}
	census := takeCensus(sample, hasher)
	for _, piece := range pieces {
		var padded paddedTail
		copy(padded[:], piece)
		if got := census.count(hasher.Sum(padded[:])); got != repeats {
			t.Errorf("%x counts %d", piece, got)
		}
	}
}
