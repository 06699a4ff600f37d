package simd

// chunkLen is how many keys a vector level hashes before it looks them up.
const chunkLen = 256

//nolint:unused // only the vector levels use the fields
type hashed struct {
	indexes [chunkLen]uint32 // of the words
	bits    [chunkLen]uint32
}

// ProbeRun marks those of n keys, stride bytes apart from the start of text on, that a Bloom filter
// may hold.
func (b *Bitmap) ProbeRun(t *Table, text []byte, n, stride int) {
	need(text, n*stride+Overread)
	if b.start(n) {
		active.probeRun(t, text, n, stride, &b.keys, b.words[:])
	}
}

func probeRun(t *Table, text []byte, n, stride int, _ *hashed, bitmap []uint64) {
	markEach(n, bitmap, func(i int) bool { return t.mayHold(t.Sum(text[i*stride:])) })
}

// ProbeList marks those of the keys at some positions of text that a Bloom filter may hold. The
// positions must ascend, and their spare capacity is overwritten.
func (b *Bitmap) ProbeList(t *Table, text []byte, positions []uint32) {
	if b.start(len(positions)) {
		need(text, int(positions[len(positions)-1])+MaxKeyLen)
		active.probeList(t, text, positions, &b.keys, b.words[:])
	}
}

func probeList(t *Table, text []byte, positions []uint32, _ *hashed, bitmap []uint64) {
	markEach(len(positions), bitmap, func(i int) bool { return t.mayHold(t.Sum(text[positions[i]:])) })
}

// LookUp writes to out a table's word for the key at each position, and leaves the marks alone. The
// positions are as for ProbeList.
func (b *Bitmap) LookUp(t *Table, text []byte, positions, out []uint32) []uint32 {
	out = out[:len(positions)]
	if len(positions) > 0 {
		need(text, int(positions[len(positions)-1])+MaxKeyLen)
		active.lookUp(t, text, positions, &b.keys, out)
	}
	return out
}

func lookUp(t *Table, text []byte, positions []uint32, _ *hashed, out []uint32) {
	for i, at := range positions {
		out[i] = *t.Word(t.Sum(text[at:]))
	}
}
