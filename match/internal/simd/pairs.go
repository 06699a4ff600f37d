package simd

// PairKeyLen is the length of the keys of Pairs.
const PairKeyLen = 4

// Pairs is a Bloom filter that answers for two neighbouring positions with one load, since loads are
// what limits a probe. The three bytes that the two keys share pick a slot of two words, one for the
// key at the even position and one for that at the odd. So each key is entered twice.
//
// Too many keys, and too much text, share three zeros. Their slot, the first, is therefore spread
// over extra ones after the last, by a class of each of the two keys.
type Pairs struct {
	table Table // whose shift leaves the index of a slot
}

const (
	classBits  = 4
	classes    = 1 << classBits
	extraSlots = classes * classes
)

// NewPairs returns an empty filter of so many slots, which must be a power of two and at least 256.
// If folds is set, case makes no difference.
func NewPairs(slots int, folds bool) *Pairs {
	words := make([]uint32, 2*(slots+extraSlots))
	p := &Pairs{NewTable(NewHasher(PairKeyLen, folds), words[:slots])}
	p.table.words = words
	return p
}

// Size returns the bytes of memory that the filter holds.
func (p *Pairs) Size() int { return 4 * len(p.table.words) }

// Add adds a key.
func (p *Pairs) Add(key [PairKeyLen]byte) {
	var padded [1 + MaxKeyLen]byte
	copy(padded[:], key[:])
	hash, ofNext := p.table.Sum(padded[:]), p.table.Sum(padded[1:])
	asEven, asOdd := p.indexOf(ofNext), p.indexOf(hash)
	for ofNeighbour := range classesAt(asEven) {
		p.slot(asEven, classOf(hash), ofNeighbour)[0] |= bitsOf(hash)
	}
	for ofNeighbour := range classesAt(asOdd) {
		p.slot(asOdd, ofNeighbour, classOf(hash))[1] |= bitsOf(hash)
	}
}

// indexOf takes the hash at an odd position, whose low 24 bits come from the shared bytes alone.
func (p *Pairs) indexOf(hash uint32) uint32 { return hash << 8 >> p.table.shift }

func classOf(hash uint32) uint32 { return hash >> (32 - classBits) }

// classesAt returns how many classes the slot at an index tells apart.
func classesAt(index uint32) uint32 {
	if index == 0 {
		return classes
	}
	return 1
}

func (p *Pairs) slot(index, evenClass, oddClass uint32) *[2]uint32 {
	if index == 0 {
		index = 1<<(32-p.table.shift) + classes*oddClass + evenClass
	}
	return (*[2]uint32)(p.table.words[2*index:])
}

// ProbePairs marks those of the first n positions of text whose keys the filter may hold.
func (b *Bitmap) ProbePairs(p *Pairs, text []byte, n int) {
	need(text, n+Overread)
	if b.start(n) {
		active.probePairs(p, text, n, b.keys.aligned(), b.words[:])
	}
}

func probePairs(p *Pairs, text []byte, n int, _ *hashed, bitmap []uint64) {
	clear(bitmap[:wordsFor(n)])
	for at := 0; at < n; at += 2 {
		hashes := [2]uint32{p.table.Sum(text[at:]), p.table.Sum(text[at+1:])}
		for side, word := range p.slot(p.indexOf(hashes[1]), classOf(hashes[0]), classOf(hashes[1])) {
			if bitsOf(hashes[side])&^word == 0 {
				bitmap[at/64] |= 1 << (at%64 + side)
			}
		}
	}
}
