//go:build (amd64 || arm64) && !purego

package simd

// stages are the assembly from which a vector level makes its probes. It hashes a chunk of keys and
// then looks them all up. With nothing else to wait for, dozens of loads are under way at once.
type stages struct {
	short, long runStages // for keys of one 32-bit word, and of two
	hashList    func(t *Table, text *byte, list *uint32, n int, keys *hashed)
	probe       func(words *uint32, keys *hashed, n int, bitmap *uint64)
}

type runStages struct {
	hash func(t *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)
	// probeAndHash looks up the keys that it is given, and puts those of the text in their place.
	probeAndHash func(t *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed, bitmap *uint64)
}

func (l *Level) probeInStages(s *stages) {
	l.probeRun, l.probeList, l.lookUp = s.probeRun, s.probeList, s.lookUp
}

func (s *stages) probeRun(t *Table, text []byte, n, stride int, keys *hashed, bitmap []uint64) {
	run := s.short
	if t.keyLen > 4 {
		run = s.long
	}
	// Each whole chunk is hashed while the one before it is looked up.
	shuffle, done := &runShuffles[stride-1], 0
	run.hash(t, shuffle, stride, &text[0], min(chunkLen, n), keys)
	for ; done+2*chunkLen <= n; done += chunkLen {
		run.probeAndHash(t, shuffle, stride, &text[(done+chunkLen)*stride], chunkLen, keys, &bitmap[done/64])
	}
	s.probe(&t.words[0], keys, min(chunkLen, n-done), &bitmap[done/64])
	done += chunkLen
	if done < n {
		run.hash(t, shuffle, stride, &text[done*stride], n-done, keys)
		s.probe(&t.words[0], keys, n-done, &bitmap[done/64])
	}
}

// runShuffles bring the first word of each of 16 keys into its lane, for each stride.
var runShuffles = func() (shuffles [MaxRunStride][64]byte) {
	for i := range shuffles {
		for b := range 64 {
			shuffles[i][b] = byte(b/4*(i+1) + b%4)
		}
	}
	return shuffles
}()

func (s *stages) probeList(t *Table, text []byte, positions []uint32, keys *hashed, bitmap []uint64) {
	pad(positions)
	for done := 0; done < len(positions); done += chunkLen {
		n := min(chunkLen, len(positions)-done)
		s.hashList(t, &text[0], &positions[done], n, keys)
		s.probe(&t.words[0], keys, n, &bitmap[done/64])
	}
}

func (s *stages) lookUp(t *Table, text []byte, positions []uint32, keys *hashed, out []uint32) {
	pad(positions)
	for done := 0; done < len(positions); done += chunkLen {
		n := min(chunkLen, len(positions)-done)
		s.hashList(t, &text[0], &positions[done], n, keys)
		words, chunk := t.words, out[done:][:n]
		for i, index := range keys.indexes[:n] {
			chunk[i] = words[index]
		}
	}
}

// pad gives valid positions to the last vector, which hashes keys beyond the list.
func pad(positions []uint32) {
	*(*[16]uint32)(positions[len(positions):cap(positions)]) = [16]uint32{}
}
