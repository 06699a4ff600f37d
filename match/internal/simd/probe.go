package simd

import "unsafe"

// chunkLen is how many keys a vector level hashes before it looks them up.
const chunkLen = 256

type hashed struct {
	indexes [chunkLen]uint32 // of the words
	bits    [chunkLen]uint32
}

const cacheLine = 64

// roomForHashed holds a hashed that begins on a cache line, which no Go type can ask for. Vectors
// that straddle two lines slow a probe by a sixth.
type roomForHashed [unsafe.Sizeof(hashed{}) + cacheLine]byte

func (r *roomForHashed) aligned() *hashed {
	return (*hashed)(unsafe.Pointer(&r[-uintptr(unsafe.Pointer(r))%cacheLine]))
}

// ProbeRun marks those of n keys, stride bytes apart from the start of text on, that a Bloom filter
// may hold.
func (b *Bitmap) ProbeRun(t *Table, text []byte, n, stride int) {
	need(text, n*stride+Overread)
	if b.start(n) {
		active.probeRun(t, text, n, stride, b.keys.aligned(), b.words[:])
	}
}

func probeRun(t *Table, text []byte, n, stride int, keys *hashed, bitmap []uint64) {
	for done := 0; done < n; done += chunkLen {
		hashes := keys.indexes[:min(chunkLen, n-done)]
		t.sumRun(text[done*stride:], stride, hashes)
		t.markHeld(hashes, bitmap[done/64:])
	}
}

// ProbeList marks those of the keys at some positions of text that a Bloom filter may hold. The
// positions must ascend, and their spare capacity is overwritten.
func (b *Bitmap) ProbeList(t *Table, text []byte, positions []uint32) {
	if b.start(len(positions)) {
		need(text, int(positions[len(positions)-1])+MaxKeyLen)
		active.probeList(t, text, positions, b.keys.aligned(), b.words[:])
	}
}

func probeList(t *Table, text []byte, positions []uint32, keys *hashed, bitmap []uint64) {
	for done := 0; done < len(positions); done += chunkLen {
		hashes := keys.indexes[:min(chunkLen, len(positions)-done)]
		t.sumList(text, positions[done:], hashes)
		t.markHeld(hashes, bitmap[done/64:])
	}
}

// LookUp writes to out a table's word for the key at each position, and leaves the marks alone. The
// positions are as for ProbeList.
func (b *Bitmap) LookUp(t *Table, text []byte, positions, out []uint32) []uint32 {
	out = out[:len(positions)]
	if len(positions) > 0 {
		need(text, int(positions[len(positions)-1])+MaxKeyLen)
		active.lookUp(t, text, positions, b.keys.aligned(), out)
	}
	return out
}

func lookUp(t *Table, text []byte, positions []uint32, _ *hashed, out []uint32) {
	t.sumList(text, positions, out)
	for i, hash := range out {
		out[i] = *t.Word(hash)
	}
}
