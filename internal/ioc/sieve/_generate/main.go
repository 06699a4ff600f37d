// This program generates the assembly of package sieve.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorSize = 32
	tableSize  = 16
)

func main() {
	ConstraintExpr("!purego")
	mark(1)
	mark(3)
	Generate()
}

// mark fills words of a bitmap, and reads width-1 bytes beyond theirs.
func mark(width int) {
	TEXT(fmt.Sprintf("mark%dAVX2", width), NOSPLIT, "func(nibbles *[3][2][16]byte, text *byte, words int, bitmap *uint64)")
	Pragma("noescape")
	nibbles, text := Load(Param("nibbles"), GP64()), Load(Param("text"), GP64())
	words, bitmap := Load(Param("words"), GP64()), Load(Param("bitmap"), GP64())

	tables := make([]reg.VecVirtual, 2*width)
	for i := range tables {
		tables[i] = YMM()
		VBROADCASTI128(Mem{Base: nibbles, Disp: tableSize * i}, tables[i])
	}
	lowBits, zero, scalar := YMM(), YMM(), GP64()
	MOVQ(U32(0x0f), scalar)
	VMOVQ(scalar, lowBits.AsX())
	VPBROADCASTB(lowBits.AsX(), lowBits)
	VPXOR(zero, zero, zero)

	Label("word")
	for half := range 2 {
		rules := rulesAt(Mem{Base: text, Disp: vectorSize * half}, tables, lowBits)
		for i := 1; i < width; i++ {
			VPAND(rulesAt(Mem{Base: text, Disp: vectorSize*half + i}, tables[2*i:], lowBits), rules, rules)
		}
		bits := GP32()
		VPCMPEQB(zero, rules, rules)
		VPMOVMSKB(rules, bits)
		NOTL(bits)
		MOVL(bits, Mem{Base: bitmap, Disp: 4 * half})
	}
	ADDQ(U8(2*vectorSize), text)
	ADDQ(U8(8), bitmap)
	DECQ(words)
	JNZ(LabelRef("word"))
	VZEROUPPER()
	RET()
}

// rulesAt gives each byte the rules that allow both its nibbles.
func rulesAt(text Mem, tables []reg.VecVirtual, lowBits reg.VecVirtual) reg.VecVirtual {
	low, high := YMM(), YMM()
	VMOVDQU(text, low)
	VPSRLW(U8(4), low, high)
	VPAND(lowBits, low, low)
	VPAND(lowBits, high, high)
	VPSHUFB(low, tables[0], low)
	VPSHUFB(high, tables[1], high)
	VPAND(high, low, low)
	return low
}
