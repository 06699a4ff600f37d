//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// Each loop here takes 16 keys a round, in V0 to V3.
#define TABLE   R0
#define INPUT   R1
#define LEFT    R2
#define INDEXES R3
#define BITS    R4
#define BITMAP  R5
#define WORDS   R6 // of the Bloom filter
#define FOLDS   R7 // Hasher.caseBits
#define STRIDE  R8 // of four keys
#define SECOND  R9 // where the second word of the next key is
#define LIST    R8

// The registers that are given by number are for the macros of neon_arm64.h.
#define INPUT_NUMBER 1
#define MULTIPLIERS  20
#define MULTIPLIERS2 21
#define SHIFT        22
#define REMIX        23
#define CASE_BITS    V24
#define NONE         V25
#define THREE_BITS   V26
#define SHUFFLE      V27
#define FIRST_WORDS  V28

#define BEGIN_HASHING \
	MOVWU Hasher_caseBits(TABLE), FOLDS \
	VDUP  FOLDS, CASE_BITS.S4           \
	MOVWU Table_shift(TABLE), R10       \
	NEG   R10, R10                      \
	VDUP  R10, V22.S4                   \
	MOVW  $(const_remixHigh<<16 | const_remixLow), R10 \
	VDUP  R10, V23.S4                   \
	VMOVI $0, NONE.B16                  \
	VMOVI $7, THREE_BITS.B16            \
	LOAD_BIT_OF                         \
	ADD   $hashed_bits, INDEXES, BITS

#define FOLD(v) \
	VUSHR $1, v.B16, V16.B16              \
	VAND  CASE_BITS.B16, V16.B16, V16.B16 \
	VBIT  V16.B16, NONE.B16, v.B16

#define FOLD4(a, b, c, d) FOLD(a); FOLD(b); FOLD(c); FOLD(d)

// BITS_OF finishes bitsOf, from the products of the hashes' halves.
#define BITS_OF(low, high) \
	VADDP high.S4, low.S4, low.S4          \
	VAND  THREE_BITS.B16, low.B16, low.B16 \
	VTBL  low.B16, [BIT_OF.B16], low.B16

// STORE_HASHED stores the indexes and the bits for the hashes in V0 to V3.
#define STORE_HASHED \
	FOUR(SMULL_H4, REMIX, 0, 4)                     \
	FOUR(SMULL2_H8, REMIX, 0, 8)                    \
	FOUR(USHL_S4, SHIFT, 0, 0)                      \
	BITS_OF(V4, V8)                                 \
	BITS_OF(V5, V9)                                 \
	BITS_OF(V6, V10)                                \
	BITS_OF(V7, V11)                                \
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(INDEXES) \
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(BITS)

#define BEGIN_PROBING VMOVQ $0x1312111003020100, $0x3332313023222120, FIRST_WORDS

// GATHER loads each word into a register of its own: a load into a lane would wait for the one before.
#define GATHER(offset, v) \
	LDPW  (offset)(INDEXES), (R10, R11)   \
	LDPW  (offset+8)(INDEXES), (R12, R13) \
	FMOVS (WORDS)(R10<<2), F16            \
	FMOVS (WORDS)(R11<<2), F17            \
	FMOVS (WORDS)(R12<<2), F18            \
	FMOVS (WORDS)(R13<<2), F19            \
	VTBL  FIRST_WORDS.B16, [V16.B16, V17.B16, V18.B16, V19.B16], v.B16

// PROBE marks the hashed keys whose word has its bit in each byte.
#define PROBE \
	GATHER(0, V0)                                   \
	GATHER(16, V1)                                  \
	GATHER(32, V2)                                  \
	GATHER(48, V3)                                  \
	VLD1   (BITS), [V4.B16, V5.B16, V6.B16, V7.B16] \
	VCMTST V4.B16, V0.B16, V0.B16                   \
	VCMTST V5.B16, V1.B16, V1.B16                   \
	VCMTST V6.B16, V2.B16, V2.B16                   \
	VCMTST V7.B16, V3.B16, V3.B16                   \
	UMINP_B16(1, 0, 0)                              \
	UMINP_B16(3, 2, 2)                              \
	UMINP_B16(2, 0, 0)                              \
	VAND   BIT_OF.B16, V0.B16, V0.B16               \
	VADDP  V0.B16, V0.B16, V0.B16                   \
	VADDP  V0.B16, V0.B16, V0.B16                   \
	VADDP  V0.B16, V0.B16, V0.B16                   \
	VST1.P V0.H[0], 2(BITMAP)

// func probeNEON(words *uint32, keys *hashed, n int, bitmap *uint64)
TEXT ·probeNEON(SB), NOSPLIT, $0-32
	MOVD words+0(FP), WORDS
	MOVD keys+8(FP), INDEXES
	MOVD n+16(FP), LEFT
	MOVD bitmap+24(FP), BITMAP
	ADD  $hashed_bits, INDEXES, BITS
	LOAD_BIT_OF
	BEGIN_PROBING

next:
	PROBE
	ADD  $64, INDEXES
	ADD  $64, BITS
	SUBS $16, LEFT
	BGT  next
	RET

#define LINE_UP(from, v) \
	VLD1.P (from)(STRIDE), [v.B16] \
	VTBL   SHUFFLE.B16, [v.B16], v.B16

// These two load a word of each key. At a stride of four the words are in line already.
#define SHUFFLED(from, a, b, c, d) LINE_UP(from, a); LINE_UP(from, b); LINE_UP(from, c); LINE_UP(from, d)
#define ADJACENT(from, a, b, c, d) VLD1.P 64(from), [a.B16, b.B16, c.B16, d.B16]

#define HASH_ONE_WORD(load, folded) \
	load(INPUT, V0, V1, V2, V3) \
	CBZ FOLDS, folded           \
	FOLD4(V0, V1, V2, V3)       \
folded:                         \
	FOUR(MUL_S4, MULTIPLIERS, 0, 0)

#define HASH_TWO_WORDS(load, folded) \
	load(INPUT, V0, V1, V2, V3)     \
	load(SECOND, V4, V5, V6, V7)    \
	CBZ FOLDS, folded               \
	FOLD4(V0, V1, V2, V3)           \
	FOLD4(V4, V5, V6, V7)           \
folded:                             \
	FOUR(MUL_S4, MULTIPLIERS, 0, 0) \
	FOUR(MLA_S4, MULTIPLIERS2, 4, 0)

#define RUN_LOOP(before, hash, load, next, folded) \
next:                  \
	before             \
	hash(load, folded) \
	STORE_HASHED       \
	SUBS $16, LEFT     \
	BGT  next          \
	RET

// RUN is the rest of a function that hashes keys at the stride in STRIDE, with the shuffle at R10.
#define RUN(before, hash) \
	VLD1  (R10), [SHUFFLE.B16]      \
	VLD2R (TABLE), [V20.S4, V21.S4] \
	BEGIN_HASHING                   \
	ADD   $4, INPUT, SECOND         \
	LSL   $2, STRIDE                \
	CMP   $16, STRIDE               \
	BEQ   adjacent                  \
	RUN_LOOP(before, hash, SHUFFLED, shuffled, shuffledFolded) \
	RUN_LOOP(before, hash, ADJACENT, adjacent, adjacentFolded)

#define NOTHING NOP

// func hashRun4NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)
TEXT ·hashRun4NEON(SB), NOSPLIT, $0-48
	MOVD table+0(FP), TABLE
	MOVD shuffle+8(FP), R10
	MOVD stride+16(FP), STRIDE
	MOVD text+24(FP), INPUT
	MOVD n+32(FP), LEFT
	MOVD keys+40(FP), INDEXES
	RUN(NOTHING, HASH_ONE_WORD)

// func hashRun8NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)
TEXT ·hashRun8NEON(SB), NOSPLIT, $0-48
	MOVD table+0(FP), TABLE
	MOVD shuffle+8(FP), R10
	MOVD stride+16(FP), STRIDE
	MOVD text+24(FP), INPUT
	MOVD n+32(FP), LEFT
	MOVD keys+40(FP), INDEXES
	RUN(NOTHING, HASH_TWO_WORDS)

// func probeRun4NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed, bitmap *uint64)
TEXT ·probeRun4NEON(SB), NOSPLIT, $0-56
	MOVD table+0(FP), TABLE
	MOVD shuffle+8(FP), R10
	MOVD stride+16(FP), STRIDE
	MOVD text+24(FP), INPUT
	MOVD n+32(FP), LEFT
	MOVD keys+40(FP), INDEXES
	MOVD bitmap+48(FP), BITMAP
	MOVD Table_words(TABLE), WORDS
	BEGIN_PROBING
	RUN(PROBE, HASH_ONE_WORD)

// func probeRun8NEON(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed, bitmap *uint64)
TEXT ·probeRun8NEON(SB), NOSPLIT, $0-56
	MOVD table+0(FP), TABLE
	MOVD shuffle+8(FP), R10
	MOVD stride+16(FP), STRIDE
	MOVD text+24(FP), INPUT
	MOVD n+32(FP), LEFT
	MOVD keys+40(FP), INDEXES
	MOVD bitmap+48(FP), BITMAP
	MOVD Table_words(TABLE), WORDS
	BEGIN_PROBING
	RUN(PROBE, HASH_TWO_WORDS)

// SHORT_KEYS loads two keys of up to 8 bytes into v.
#define SHORT_KEYS(offset, v) \
	LDPW  (offset)(LIST), (R10, R11) \
	FMOVD (INPUT)(R10), F16          \
	FMOVD (INPUT)(R11), F17          \
	VZIP1 V17.D2, V16.D2, v.D2

// LONG_KEYS loads two keys of up to 16 bytes.
#define LONG_KEYS(offset, a, b) \
	LDPW  (offset)(LIST), (R10, R11) \
	LDR_Q(10, INPUT_NUMBER, a)       \
	LDR_Q(11, INPUT_NUMBER, b)

// ADD_PAIRS sums each two neighbouring words of eight registers, into four.
#define ADD_PAIRS(a, b, c, d, e, f, g, h, w, x, y, z) \
	VADDP b.S4, a.S4, w.S4 \
	VADDP d.S4, c.S4, x.S4 \
	VADDP f.S4, e.S4, y.S4 \
	VADDP h.S4, g.S4, z.S4

// func hashListNEON(table *Table, text *byte, list *uint32, n int, keys *hashed)
TEXT ·hashListNEON(SB), NOSPLIT, $0-40
	MOVD  table+0(FP), TABLE
	MOVD  text+8(FP), INPUT
	MOVD  list+16(FP), LIST
	MOVD  n+24(FP), LEFT
	MOVD  keys+32(FP), INDEXES
	BEGIN_HASHING
	VLD1  (TABLE), [V20.S4]
	MOVWU Hasher_keyLen(TABLE), R10
	CMP   $8, R10
	BGT   long
	VDUP  V20.D[0], V20.D2

short:
	SHORT_KEYS(0, V0)
	SHORT_KEYS(8, V1)
	SHORT_KEYS(16, V2)
	SHORT_KEYS(24, V3)
	SHORT_KEYS(32, V4)
	SHORT_KEYS(40, V5)
	SHORT_KEYS(48, V6)
	SHORT_KEYS(56, V7)
	CBZ FOLDS, shortFolded
	FOLD4(V0, V1, V2, V3)
	FOLD4(V4, V5, V6, V7)

shortFolded:
	FOUR(MUL_S4, MULTIPLIERS, 0, 0)
	FOUR(MUL_S4, MULTIPLIERS, 4, 4)
	ADD_PAIRS(V0, V1, V2, V3, V4, V5, V6, V7, V0, V1, V2, V3)
	STORE_HASHED
	ADD  $64, LIST
	SUBS $16, LEFT
	BGT  short
	RET

long:
	LONG_KEYS(0, 0, 1)
	LONG_KEYS(8, 2, 3)
	LONG_KEYS(16, 4, 5)
	LONG_KEYS(24, 6, 7)
	LONG_KEYS(32, 8, 9)
	LONG_KEYS(40, 10, 11)
	LONG_KEYS(48, 12, 13)
	LONG_KEYS(56, 14, 15)
	CBZ FOLDS, longFolded
	FOLD4(V0, V1, V2, V3)
	FOLD4(V4, V5, V6, V7)
	FOLD4(V8, V9, V10, V11)
	FOLD4(V12, V13, V14, V15)

longFolded:
	FOUR(MUL_S4, MULTIPLIERS, 0, 0)
	FOUR(MUL_S4, MULTIPLIERS, 4, 4)
	FOUR(MUL_S4, MULTIPLIERS, 8, 8)
	FOUR(MUL_S4, MULTIPLIERS, 12, 12)
	ADD_PAIRS(V0, V1, V2, V3, V4, V5, V6, V7, V0, V1, V2, V3)
	ADD_PAIRS(V8, V9, V10, V11, V12, V13, V14, V15, V4, V5, V6, V7)
	ADD_PAIRS(V0, V1, V2, V3, V4, V5, V6, V7, V0, V1, V2, V3)
	STORE_HASHED
	ADD  $64, LIST
	SUBS $16, LEFT
	BGT  long
	RET
