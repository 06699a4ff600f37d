package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// remix holds the two multipliers of bitsOf.
const remix = 0x6c1b_3c6d

// What VSHUFPS takes from each 16 bytes of its two vectors.
const evenLanes, oddLanes = 0b10_00_10_00, 0b11_01_11_01

// A hasher holds a Table's Hasher in registers, and fills a hashed.
type hasher struct {
	isa
	fields                 gotypes.Component
	caseBits, remix, shift reg.VecVirtual
	threeBits, bitOf       reg.VecVirtual
	indexes, bits          Mem
}

func newHasher(s isa) *hasher {
	table := Dereference(Param("table"))
	h := &hasher{isa: s, fields: table.Field("Hasher"), shift: s.apply(VPBROADCASTD, address(table.Field("shift")))}
	h.caseBits = s.apply(VPBROADCASTD, address(h.fields.Field("caseBits")))
	h.remix, h.threeBits = s.constant(remix), s.constant(0x07070707)
	h.bitOf = s.apply(VPUNPCKLDQ, s.constant(0x80402010), s.constant(0x08040201))
	h.indexes, h.bits = hashedParam()
	return h
}

// hashedParam returns the two arrays of the parameter keys. They share their base register.
func hashedParam() (indexes, bits Mem) {
	keys := Dereference(Param("keys"))
	return address(keys.Field("indexes").Index(0)), address(keys.Field("bits").Index(0))
}

func (h *hasher) multiplier(word int) Mem { return address(h.fields.Field("multipliers").Index(word)) }

// term is Hasher.term for each lane.
func (h *hasher) term(words, multiplier reg.VecVirtual) reg.VecVirtual {
	return h.apply(VPMULLD, multiplier, h.andNotBoth(words, h.caseBits, h.apply(VPSRLD, U8(1), words)))
}

func (h *hasher) bitsOf(hashes reg.VecVirtual) reg.VecVirtual {
	return h.apply(VPSHUFB, h.and(h.threeBits, h.apply(VPMADDWD, h.remix, hashes)), h.bitOf)
}

func (h *hasher) store(hashes reg.VecVirtual) {
	h.move(h.apply(VPSRLVD, h.shift, hashes), h.indexes)
	h.move(h.bitsOf(hashes), h.bits)
	ADDQ(U8(h.bytes), h.indexes.Base)
}

func hashRun(s isa, keyWords int) {
	begin(fmt.Sprint("hashRun", 4*keyWords, s.name),
		"func(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)")
	repeatFor(s.dwords(), newHasher(s).run(keyWords))
}

// probeRun looks up the keys that it is given, and puts those of the text in their place. The first
// is all loads and the second all arithmetic, so together they take little longer than either.
func probeRun(s isa, keyWords int) {
	begin(fmt.Sprint("probeRun", 4*keyWords, s.name),
		"func(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed, bitmap *uint64)")
	h := newHasher(s)
	words := Load(Dereference(Param("table")).Field("words").Base(), GP64())
	probe, hash := newProber(s, words, h.indexes, h.bits), h.run(keyWords)
	repeatFor(s.dwords(), func() {
		probe()
		hash()
	})
}

// run returns the step that hashes the next vector of keys at a stride.
func (h *hasher) run(keyWords int) (step func()) {
	s := h.isa
	var multipliers []reg.VecVirtual
	for word := range keyWords {
		multipliers = append(multipliers, s.apply(VPBROADCASTD, h.multiplier(word)))
	}
	stride, advance, at := param("stride"), GP64(), param("text")
	IMUL3Q(U8(s.dwords()), stride, advance)

	// AVX2 shuffles only within 16 bytes, so each half is loaded from where its four keys start.
	shuffle := s.load(Mem{Base: param("shuffle")})
	lineUp := func(offset int) reg.VecVirtual { return s.apply(VPERMB, Mem{Base: at, Disp: offset}, shuffle) }
	if s == avx2 {
		VINSERTI128(U8(1), shuffle.AsX(), shuffle, shuffle)
		lineUp = func(offset int) reg.VecVirtual {
			halves := []Mem{{Base: at, Disp: offset}, {Base: at, Index: stride, Scale: 4, Disp: offset}}
			return s.apply(VPSHUFB, shuffle, s.assemble(func(i int) Op { return halves[i] }))
		}
	}

	return func() {
		PREFETCHT0(Mem{Base: at, Disp: prefetchDistance})
		hashes := h.term(lineUp(0), multipliers[0])
		for word := 1; word < keyWords; word++ {
			VPADDD(h.term(lineUp(4*word), multipliers[word]), hashes, hashes)
		}
		h.store(hashes)
		ADDQ(advance, at)
	}
}

func hashList(s isa) {
	begin("hashList"+s.name, "func(table *Table, text *byte, list *uint32, n int, keys *hashed)")
	h := newHasher(s)
	multipliers := s.repeat16(h.multiplier(0))
	text, list := param("text"), param("list")

	// Vector v holds the keys v, v+4, v+8... of the list, so that transposing restores their order.
	terms := func(v int) reg.VecVirtual {
		keys := s.assemble(func(i int) Op {
			position := GP64()
			MOVL(Mem{Base: list, Disp: 4 * (4*i + v)}, position.As32())
			return Mem{Base: text, Index: position, Scale: 1}
		})
		return h.term(keys, multipliers)
	}
	addPairs := func(a, b reg.VecVirtual) reg.VecVirtual {
		return s.apply(VPADDD, s.apply(VSHUFPS, U8(evenLanes), b, a), s.apply(VSHUFPS, U8(oddLanes), b, a))
	}
	repeatFor(s.dwords(), func() {
		h.store(addPairs(addPairs(terms(0), terms(1)), addPairs(terms(2), terms(3))))
		ADDQ(U8(s.bytes), list)
	})
}

func probe(s isa) {
	begin("probe"+s.name, "func(words *uint32, keys *hashed, n int, bitmap *uint64)")
	indexes, bits := hashedParam()
	probe := newProber(s, param("words"), indexes, bits)
	repeatFor(s.dwords(), func() {
		probe()
		ADDQ(U8(s.bytes), indexes.Base)
	})
}

// newProber returns the step that looks up a vector of hashed keys, and marks the parameter bitmap.
func newProber(s isa, words reg.Register, indexes, bits Mem) (step func()) {
	mark := newMarker(s)
	return func() { mark(s.andNot(bits, s.gather(words, indexes))) }
}

// newMarker returns the step that marks, in the parameter bitmap, the keys that miss none of their bits.
func newMarker(s isa) (step func(missing reg.VecVirtual)) {
	bitmap, none := param("bitmap"), s.constant(0)
	return func(missing reg.VecVirtual) {
		if s == avx512 {
			k := K()
			VPTESTNMD(missing, missing, k)
			KMOVW(k, Mem{Base: bitmap})
			ADDQ(U8(2), bitmap)
		} else {
			s.storeSigns(s.apply(VPCMPEQD, none, missing), bitmap)
		}
	}
}
