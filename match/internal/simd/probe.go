package simd

// The assembly hashes a chunk of keys and then looks them all up. With nothing else to wait for,
// dozens of loads from the table are under way at once.
const chunkLen = 256

type hashed struct {
	indexes [chunkLen]uint32 // of the words
	bits    [chunkLen]uint32 //nolint:unused // only the assembly uses it
}

// ProbeRun marks those of n keys, stride bytes apart from the start of text on, that a Bloom filter
// may hold.
func (b *Bitmap) ProbeRun(t *Table, text []byte, n, stride int) {
	need(text, n*stride+Overread)
	if !b.start(n) {
		for i := range n {
			b.Mark(i, t.mayHold(t.Sum(text[i*stride:])))
		}
		return
	}
	hashRun, probeRun := pick(hashRun4AVX2, hashRun4AVX512), pick(probeRun4AVX2, probeRun4AVX512)
	if t.keyLen > 4 {
		hashRun, probeRun = pick(hashRun8AVX2, hashRun8AVX512), pick(probeRun8AVX2, probeRun8AVX512)
	}
	// Each whole chunk is hashed while the one before it is looked up.
	shuffle, done := &runShuffles[stride-1], 0
	hashRun(t, shuffle, stride, &text[0], min(chunkLen, n), &b.keys)
	for ; done+2*chunkLen <= n; done += chunkLen {
		probeRun(t, shuffle, stride, &text[(done+chunkLen)*stride], chunkLen, &b.keys, &b.words[done/64])
	}
	b.probeChunk(t, done)
	if done += chunkLen; done < n {
		hashRun(t, shuffle, stride, &text[done*stride], n-done, &b.keys)
		b.probeChunk(t, done)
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

// ProbeList marks those of the keys at some positions of text that a Bloom filter may hold. The
// positions must ascend, and their spare capacity is overwritten.
func (b *Bitmap) ProbeList(t *Table, text []byte, positions []uint32) {
	if !b.start(len(positions)) {
		for i, at := range positions {
			b.Mark(i, t.mayHold(t.Sum(text[at:])))
		}
		return
	}
	for done := 0; done < len(positions); done += chunkLen {
		b.hashChunk(t, text, positions, done)
		b.probeChunk(t, done)
	}
}

// LookUp writes to out a table's word for the key at each position, and leaves the marks alone. The
// positions are as for ProbeList.
func (b *Bitmap) LookUp(t *Table, text []byte, positions, out []uint32) []uint32 {
	out = out[:len(positions)]
	if level == Portable {
		for i, at := range positions {
			out[i] = *t.Word(t.Sum(text[at:]))
		}
		return out
	}
	for done := 0; done < len(positions); done += chunkLen {
		words, chunk := t.words, out[done:]
		for i, index := range b.hashChunk(t, text, positions, done) {
			chunk[i] = words[index]
		}
	}
	return out
}

func (b *Bitmap) hashChunk(t *Table, text []byte, positions []uint32, done int) (indexes []uint32) {
	need(text, int(positions[len(positions)-1])+MaxKeyLen)
	// The last vector hashes keys beyond the list.
	*(*[16]uint32)(positions[len(positions):cap(positions)]) = [16]uint32{}
	n := min(chunkLen, len(positions)-done)
	pick(hashListAVX2, hashListAVX512)(t, &text[0], &positions[done], n, &b.keys)
	return b.keys.indexes[:n]
}

func (b *Bitmap) probeChunk(t *Table, done int) {
	pick(probeAVX2, probeAVX512)(&t.words[0], &b.keys, min(chunkLen, b.n-done), &b.words[done/64])
}
