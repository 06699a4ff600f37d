//go:build !purego

#include "textflag.h"

#define BITMAP  R0
#define END     R3 // of the list
#define BASE    R4 // the index of the word's first bit
#define COUNTS  R5 // of the marks in each word of the group, a byte each
#define MARKS   R6 // a word, reversed
#define AT      R7
#define TOP_BIT R8

#define TAKE(index) \
	CLZ MARKS, index       \
	LSR index, TOP_BIT, R9 \
	BIC R9, MARKS          \
	ADD BASE, index

// LIST_WORD writes four entries a round, wanted or not, so that the usual word takes one round.
#define LIST_WORD(i, round) \
	MOVD   (8*i-32)(BITMAP), MARKS \
	RBIT   MARKS, MARKS            \
	MOVD   END, AT                 \
	UBFX   $(8*i), COUNTS, $8, R9  \
	ADD    R9<<2, END              \
round:                             \
	TAKE(R10)                      \
	TAKE(R11)                      \
	TAKE(R12)                      \
	TAKE(R13)                      \
	STPW   (R12, R13), 8(AT)       \
	STPW.P (R10, R11), 16(AT)      \
	CMP    END, AT                 \
	BLO    round                   \
	ADD    $64, BASE

// Four words are passed over together if they are all zero. Testing them one by one would be
// mispredicted at middling densities.
//
// func listBitsNEON(bitmap []uint64, n int, out []uint32) int
TEXT ·listBitsNEON(SB), NOSPLIT, $0-64
	MOVD bitmap_base+0(FP), BITMAP
	MOVD n+24(FP), R1
	MOVD out_base+32(FP), R2
	MOVD R2, END
	MOVD $0, BASE
	MOVD $(1<<63), TOP_BIT

group:
	VLD1.P 32(BITMAP), [V0.B16, V1.B16]
	VCNT   V0.B16, V0.B16
	VCNT   V1.B16, V1.B16
	VADDP  V1.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	FMOVS  F0, COUNTS
	CBNZ   COUNTS, list
	ADD    $256, BASE

advance:
	CMP  R1, BASE
	BLT  group
	SUB  R2, END
	LSR  $2, END
	MOVD END, ret+56(FP)
	RET

list:
	LIST_WORD(0, first)
	LIST_WORD(1, second)
	LIST_WORD(2, third)
	LIST_WORD(3, fourth)
	B advance
