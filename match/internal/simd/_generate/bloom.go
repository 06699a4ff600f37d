package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A prober holds a Bloom, and the lists that it fills, in registers.
type prober struct {
	isa
	hasher                        gotypes.Component
	caseBits, shift, remix, below reg.VecVirtual
	words, positions, hashes      reg.Register
	count                         reg.Register
}

func newProber(s isa) *prober {
	bloom := Dereference(Param("bloom"))
	hasher := bloom.Field("Hasher")
	return &prober{
		isa:       s,
		hasher:    hasher,
		caseBits:  s.apply(VPBROADCASTD, address(hasher.Field("caseBits"))),
		shift:     s.apply(VPBROADCASTD, address(bloom.Field("shift"))),
		remix:     s.apply(VPBROADCASTD, address(bloom.Field("remix"))),
		below:     s.constant(31),
		words:     Load(bloom.Field("words").Base(), GP64()),
		positions: param("positions"),
		hashes:    param("hashes"),
		count:     zero(),
	}
}

func (p *prober) hasherField(name string, word int) Mem {
	return address(p.hasher.Field(name).Index(word))
}

// term is Hasher.term for each lane.
func (p *prober) term(words, keep, multiplier reg.VecVirtual) reg.VecVirtual {
	words = p.and(keep, words)
	lowerCase := p.and(p.caseBits, p.apply(VPSRLD, U8(1), words))
	return p.apply(VPMULLD, multiplier, p.andNot(words, lowerCase))
}

// probe appends the lanes whose three bits are all set.
func (p *prober) probe(positions, hashes reg.VecVirtual) {
	word := p.gather(p.words, p.apply(VPSRLVD, p.shift, hashes))
	mixed := p.apply(VPMULLD, p.remix, hashes)
	signs := p.apply(VPSLLVD, p.apply(VPSRLD, U8(27), mixed), word)
	for _, shift := range []U8{22, 17} {
		bit := p.apply(VPSRLD, shift, mixed)
		if p.isa == avx512 {
			signs = p.and(signs, p.apply(VPROLVD, bit, word))
		} else {
			signs = p.and(signs, p.apply(VPSLLVD, p.and(p.below, bit), word))
		}
	}
	p.appendNegative(signs, p.count, output{p.positions, positions}, output{p.hashes, hashes})
}

func probeRun(s isa, keyWords int) {
	begin(fmt.Sprint("probeRun", 4*keyWords, s.name),
		"func(bloom *Bloom, shape *runShape, text *byte, from, to int, positions, hashes *uint32) int")
	p := newProber(s)
	var keep, multipliers []reg.VecVirtual
	for word := range keyWords {
		keep = append(keep, s.apply(VPBROADCASTD, p.hasherField("keep", word)))
		multipliers = append(multipliers, s.apply(VPBROADCASTD, p.hasherField("multipliers", word)))
	}

	shape := Dereference(Param("shape"))
	stride, step := Load(shape.Field("stride"), GP64()), GP64()
	IMUL3Q(U8(s.dwords()), stride, step)
	at, end, from := param("text"), param("to"), param("from")
	ADDQ(at, end)
	ADDQ(from, at)
	positions := s.apply(VPADDD, address(shape.Field("offsets").Index(0)), s.spread(from))
	steps := s.spread(step)

	// AVX2 shuffles only within 16 bytes, so each half is loaded from where its four keys start.
	shuffle := s.load(address(shape.Field("shuffle").Index(0)))
	lineUp := func(offset int) reg.VecVirtual { return s.apply(VPERMB, Mem{Base: at, Disp: offset}, shuffle) }
	if s == avx2 {
		VINSERTI128(U8(1), shuffle.AsX(), shuffle, shuffle)
		lineUp = func(offset int) reg.VecVirtual {
			halves := []Mem{{Base: at, Disp: offset}, {Base: at, Index: stride, Scale: 4, Disp: offset}}
			return s.apply(VPSHUFB, shuffle, s.assemble(func(i int) Mem { return halves[i] }))
		}
	}

	Label("next")
	PREFETCHT0(Mem{Base: at, Disp: prefetchDistance})
	hashes := p.term(lineUp(0), keep[0], multipliers[0])
	for word := 1; word < keyWords; word++ {
		VPADDD(p.term(lineUp(4*word), keep[word], multipliers[word]), hashes, hashes)
	}
	p.probe(positions, hashes)
	VPADDD(steps, positions, positions)
	ADDQ(step, at)
	CMPQ(at, end)
	JCS(LabelRef("next"))
	finish(p.count)
}

func probeList(s isa) {
	begin("probeList"+s.name, "func(bloom *Bloom, text *byte, back int, list *uint32, n int, positions, hashes *uint32) int")
	p := newProber(s)
	keep, multipliers := s.repeat16(p.hasherField("keep", 0)), s.repeat16(p.hasherField("multipliers", 0))
	text, list, left := param("text"), param("list"), param("n")
	SUBQ(param("back"), text)

	// Vector v holds the keys v, v+4, v+8... of the list, so that transposing restores their order.
	Label("next")
	terms := func(v int) reg.VecVirtual {
		keys := s.assemble(func(i int) Mem {
			position := GP64()
			MOVL(Mem{Base: list, Disp: 4 * (4*i + v)}, position.As32())
			return Mem{Base: text, Index: position, Scale: 1}
		})
		return p.term(keys, keep, multipliers)
	}
	addPairs := func(a, b reg.VecVirtual) reg.VecVirtual {
		return s.apply(VPADDD, s.apply(VSHUFPS, U8(0b10_00_10_00), b, a), s.apply(VSHUFPS, U8(0b11_01_11_01), b, a))
	}
	hashes := addPairs(addPairs(terms(0), terms(1)), addPairs(terms(2), terms(3)))
	p.probe(s.load(Mem{Base: list}), hashes)
	ADDQ(U8(s.bytes), list)
	SUBQ(U8(s.dwords()), left)
	JGT(LabelRef("next"))
	finish(p.count)
}
