package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A hasher holds a Table's Hasher in registers, and fills a hashed.
type hasher struct {
	isa
	fields                 gotypes.Component
	caseBits, remix, shift reg.VecVirtual
	indexes, mixed         Mem
}

func newHasher(s isa) *hasher {
	table := Dereference(Param("table"))
	h := &hasher{isa: s, fields: table.Field("Hasher"), shift: s.apply(VPBROADCASTD, address(table.Field("shift")))}
	h.caseBits = s.apply(VPBROADCASTD, address(h.fields.Field("caseBits")))
	h.remix = s.apply(VPBROADCASTD, address(h.fields.Field("remix")))
	h.indexes, h.mixed = hashedParam()
	return h
}

// hashedParam returns the two arrays of the parameter keys. They share their base register.
func hashedParam() (indexes, mixed Mem) {
	keys := Dereference(Param("keys"))
	return address(keys.Field("indexes").Index(0)), address(keys.Field("mixed").Index(0))
}

func (h *hasher) field(name string, word int) Mem { return address(h.fields.Field(name).Index(word)) }

// term is Hasher.term for each lane.
func (h *hasher) term(words, keep, multiplier reg.VecVirtual) reg.VecVirtual {
	words = h.and(keep, words)
	lowerCase := h.and(h.caseBits, h.apply(VPSRLD, U8(1), words))
	return h.apply(VPMULLD, multiplier, h.andNot(words, lowerCase))
}

func (h *hasher) store(hashes reg.VecVirtual) {
	h.move(h.apply(VPSRLVD, h.shift, hashes), h.indexes)
	h.move(h.apply(VPMULLD, h.remix, hashes), h.mixed)
	ADDQ(U8(h.bytes), h.indexes.Base)
}

func hashRun(s isa, keyWords int) {
	begin(fmt.Sprint("hashRun", 4*keyWords, s.name),
		"func(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)")
	h := newHasher(s)
	var keep, multipliers []reg.VecVirtual
	for word := range keyWords {
		keep = append(keep, s.apply(VPBROADCASTD, h.field("keep", word)))
		multipliers = append(multipliers, s.apply(VPBROADCASTD, h.field("multipliers", word)))
	}
	stride, step, at := param("stride"), GP64(), param("text")
	IMUL3Q(U8(s.dwords()), stride, step)

	// AVX2 shuffles only within 16 bytes, so each half is loaded from where its four keys start.
	shuffle := s.load(Mem{Base: param("shuffle")})
	lineUp := func(offset int) reg.VecVirtual { return s.apply(VPERMB, Mem{Base: at, Disp: offset}, shuffle) }
	if s == avx2 {
		VINSERTI128(U8(1), shuffle.AsX(), shuffle, shuffle)
		lineUp = func(offset int) reg.VecVirtual {
			halves := []Mem{{Base: at, Disp: offset}, {Base: at, Index: stride, Scale: 4, Disp: offset}}
			return s.apply(VPSHUFB, shuffle, s.assemble(func(i int) Mem { return halves[i] }))
		}
	}

	repeatFor(s.dwords(), func() {
		PREFETCHT0(Mem{Base: at, Disp: prefetchDistance})
		hashes := h.term(lineUp(0), keep[0], multipliers[0])
		for word := 1; word < keyWords; word++ {
			VPADDD(h.term(lineUp(4*word), keep[word], multipliers[word]), hashes, hashes)
		}
		h.store(hashes)
		ADDQ(step, at)
	})
}

func hashList(s isa) {
	begin("hashList"+s.name, "func(table *Table, text *byte, list *uint32, n int, keys *hashed)")
	h := newHasher(s)
	keep, multipliers := s.repeat16(h.field("keep", 0)), s.repeat16(h.field("multipliers", 0))
	text, list := param("text"), param("list")

	// Vector v holds the keys v, v+4, v+8... of the list, so that transposing restores their order.
	terms := func(v int) reg.VecVirtual {
		keys := s.assemble(func(i int) Mem {
			position := GP64()
			MOVL(Mem{Base: list, Disp: 4 * (4*i + v)}, position.As32())
			return Mem{Base: text, Index: position, Scale: 1}
		})
		return h.term(keys, keep, multipliers)
	}
	addPairs := func(a, b reg.VecVirtual) reg.VecVirtual {
		return s.apply(VPADDD, s.apply(VSHUFPS, U8(0b10_00_10_00), b, a), s.apply(VSHUFPS, U8(0b11_01_11_01), b, a))
	}
	repeatFor(s.dwords(), func() {
		h.store(addPairs(addPairs(terms(0), terms(1)), addPairs(terms(2), terms(3))))
		ADDQ(U8(s.bytes), list)
	})
}

// probe shifts each of a key's three bits into the sign of its word.
func probe(s isa) {
	begin("probe"+s.name, "func(words *uint32, keys *hashed, n int, bitmap *uint64)")
	words, bitmap, fiveBits := param("words"), param("bitmap"), s.constant(31)
	indexes, mixedAt := hashedParam()

	repeatFor(s.dwords(), func() {
		word, mixed := s.gather(words, indexes), s.load(mixedAt)
		signs := s.apply(VPSLLVD, s.apply(VPSRLD, U8(27), mixed), word)
		for _, shift := range []U8{22, 17} {
			bit := s.apply(VPSRLD, shift, mixed)
			if s == avx512 {
				signs = s.and(signs, s.apply(VPROLVD, bit, word))
			} else {
				signs = s.and(signs, s.apply(VPSLLVD, s.and(fiveBits, bit), word))
			}
		}
		s.storeSigns(signs, bitmap)
		ADDQ(U8(s.bytes), indexes.Base)
	})
}
