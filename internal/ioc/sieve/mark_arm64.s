//go:build !purego

#include "textflag.h"

// Each loop fills a word of the bitmap a round. The tables are V16 to V21: the low one and the high
// one of each position.
#define NIBBLES R0
#define FIRST   R1 // the text at each position of a rule
#define SECOND  R2
#define THIRD   R3
#define WORDS   R4
#define BITMAP  R5
#define NIBBLE  V30
#define BIT_OF  V31 // 1 << (i%8) in byte i

#define BEGIN \
	VLD1.P 64(NIBBLES), [V16.B16, V17.B16, V18.B16, V19.B16] \
	VLD1   (NIBBLES), [V20.B16, V21.B16]                     \
	VMOVI  $15, NIBBLE.B16                                   \
	VMOVQ  $0x8040201008040201, $0x8040201008040201, BIT_OF

// LOOK_UP puts the rules that allow each low nibble of v in its place, and those of the high ones in V15.
#define LOOK_UP(low, high, v) \
	VUSHR $4, v.B16, V15.B16       \
	VAND  NIBBLE.B16, v.B16, v.B16 \
	VTBL  v.B16, [low.B16], v.B16  \
	VTBL  V15.B16, [high.B16], V15.B16

// These two leave in v the bit of each place where a rule holds.
#define MARK1(v) \
	LOOK_UP(V16, V17, v)         \
	VCMTST V15.B16, v.B16, v.B16 \
	VAND   BIT_OF.B16, v.B16, v.B16

#define MARK3(v, second, third) \
	LOOK_UP(V16, V17, v)                   \
	VAND   V15.B16, v.B16, v.B16           \
	LOOK_UP(V18, V19, second)              \
	VAND   V15.B16, second.B16, second.B16 \
	LOOK_UP(V20, V21, third)               \
	VAND   V15.B16, third.B16, third.B16   \
	VAND   second.B16, v.B16, v.B16        \
	VCMTST third.B16, v.B16, v.B16         \
	VAND   BIT_OF.B16, v.B16, v.B16

// STORE_WORD adds up the bits of each eight places of V0 to V3.
#define STORE_WORD \
	VADDP   V1.B16, V0.B16, V0.B16 \
	VADDP   V3.B16, V2.B16, V2.B16 \
	VADDP   V2.B16, V0.B16, V0.B16 \
	VADDP   V0.B16, V0.B16, V0.B16 \
	FMOVD.P F0, 8(BITMAP)

// func mark1NEON(nibbles *[3][2][16]byte, text *byte, words int, bitmap *uint64)
TEXT ·mark1NEON(SB), NOSPLIT, $0-32
	MOVD nibbles+0(FP), NIBBLES
	MOVD text+8(FP), FIRST
	MOVD words+16(FP), WORDS
	MOVD bitmap+24(FP), BITMAP
	BEGIN

next:
	VLD1.P 64(FIRST), [V0.B16, V1.B16, V2.B16, V3.B16]
	MARK1(V0)
	MARK1(V1)
	MARK1(V2)
	MARK1(V3)
	STORE_WORD
	SUBS   $1, WORDS
	BGT    next
	RET

// It reads two bytes beyond those of its words.
//
// func mark3NEON(nibbles *[3][2][16]byte, text *byte, words int, bitmap *uint64)
TEXT ·mark3NEON(SB), NOSPLIT, $0-32
	MOVD nibbles+0(FP), NIBBLES
	MOVD text+8(FP), FIRST
	MOVD words+16(FP), WORDS
	MOVD bitmap+24(FP), BITMAP
	ADD  $1, FIRST, SECOND
	ADD  $2, FIRST, THIRD
	BEGIN

next:
	VLD1.P 64(FIRST), [V0.B16, V1.B16, V2.B16, V3.B16]
	VLD1.P 64(SECOND), [V4.B16, V5.B16, V6.B16, V7.B16]
	VLD1.P 64(THIRD), [V8.B16, V9.B16, V10.B16, V11.B16]
	MARK3(V0, V4, V8)
	MARK3(V1, V5, V9)
	MARK3(V2, V6, V10)
	MARK3(V3, V7, V11)
	STORE_WORD
	SUBS   $1, WORDS
	BGT    next
	RET
