package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groupWords of the bitmap are passed over together if they are all zero. Testing them one by one
// would be mispredicted at middling densities.
const groupWords = 4

func listBits(s isa) {
	begin("listBits"+s.name, "func(bitmap []uint64, n int, out []uint32) int")
	bitmap, n, out := param("bitmap"), param("n"), param("out")
	l := lister{isa: s, base: GP64(), next: GP64()}
	XORQ(l.base, l.base)
	MOVQ(out, l.next)
	if s == avx512 {
		indexes := GLOBL("byteIndexes", RODATA|NOPTR)
		for i := range uint64(8) {
			DATA(8*int(i), U64(0x0706050403020100+i*0x0808080808080808))
		}
		l.indexes = s.load(indexes)
	}

	Label("group")
	group := YMM()
	VMOVDQU(Mem{Base: bitmap}, group)
	VPTEST(group, group)
	JZ(LabelRef("empty"))
	for i := range groupWords {
		l.listWord(Mem{Base: bitmap, Disp: 8 * i}, fmt.Sprint("round", i))
		ADDQ(U8(64), l.base)
	}
	JMP(LabelRef("advance"))
	Label("empty")
	ADDQ(U32(64*groupWords), l.base)
	Label("advance")
	ADDQ(U8(8*groupWords), bitmap)
	CMPQ(l.base, n)
	JLT(LabelRef("group"))

	SUBQ(out, l.next)
	SHRQ(U8(2), l.next)
	Store(l.next, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

type lister struct {
	isa
	base    reg.Register   // the index of the word's first bit
	next    reg.Register   // the end of the list
	indexes reg.VecVirtual // the bytes 0 to 63
}

// listWord writes several entries a round, wanted or not, so that the usual word takes one round.
func (l lister) listWord(word Mem, round string) {
	mask, size, at := GP64(), GP64(), GP64()
	MOVQ(word, mask)
	POPCNTQ(mask, size)
	MOVQ(l.next, at)
	LEAQ(Mem{Base: l.next, Index: size, Scale: 4}, l.next)

	perRound := 4
	if l.isa == avx512 {
		perRound = 16
		k, packed, bases := K(), ZMM(), l.spread(l.base)
		KMOVQ(mask, k)
		VMOVDQA32(l.indexes, packed) // merging into a copy avoids a false dependency on some CPUs
		VPCOMPRESSB(l.indexes, k, packed)
		Label(round)
		l.move(l.apply(VPADDD, bases, l.apply(VPMOVZXBD, packed.AsX())), Mem{Base: at})
		VALIGND(U8(4), packed, packed, packed)
	} else {
		Label(round)
		for i := range perRound {
			index := GP64()
			TZCNTQ(mask, index)
			ADDQ(l.base, index)
			MOVL(index.As32(), Mem{Base: at, Disp: 4 * i})
			BLSRQ(mask, mask)
		}
	}
	ADDQ(U8(4*perRound), at)
	CMPQ(at, l.next)
	JCS(LabelRef(round))
}
