//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Each loop here marks 64 positions a round.
#define TEXT_AT R1
#define LEFT    R2
#define BITMAP  R3
#define NIBBLE  V30

// NARROW keeps those of some buckets that a table allows for the nibbles.
#define NARROW(table, nibbles, buckets) \
	VTBL nibbles.B16, [table.B16], V15.B16 \
	VAND V15.B16, buckets.B16, buckets.B16

// The gate's tables are V16 to V23: the low one and the high one of each offset.
#define BY_LOW_NIBBLES(a, b, c, d, buckets) \
	VTBL a.B16, [V16.B16], buckets.B16 \
	NARROW(V18, b, buckets)            \
	NARROW(V20, c, buckets)            \
	NARROW(V22, d, buckets)

#define BY_HIGH_NIBBLES(a, b, c, d, buckets) \
	NARROW(V17, a, buckets) \
	NARROW(V19, b, buckets) \
	NARROW(V21, c, buckets) \
	NARROW(V23, d, buckets) \
	VCMTST buckets.B16, buckets.B16, buckets.B16

// Most rounds end after the low nibbles, which tell letters and digits apart best.
//
// func markGateNEON(gate *Gate, text []byte, n int, bitmap []uint64)
TEXT ·markGateNEON(SB), NOSPLIT, $0-64
	MOVD   gate+0(FP), R0
	MOVD   text_base+8(FP), TEXT_AT
	MOVD   n+32(FP), LEFT
	MOVD   bitmap_base+40(FP), BITMAP
	VLD1.P 64(R0), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1   (R0), [V20.B16, V21.B16, V22.B16, V23.B16]
	VMOVI  $15, NIBBLE.B16

next:
	// Lane i of Vk is byte 4i+k, for k up to 6.
	VLD4.P 64(TEXT_AT), [V0.B16, V1.B16, V2.B16, V3.B16]
	VLD3R  (TEXT_AT), [V4.B16, V5.B16, V6.B16]
	VEXT   $1, V4.B16, V0.B16, V4.B16
	VEXT   $1, V5.B16, V1.B16, V5.B16
	VEXT   $1, V6.B16, V2.B16, V6.B16

	VAND NIBBLE.B16, V0.B16, V8.B16
	VAND NIBBLE.B16, V1.B16, V9.B16
	VAND NIBBLE.B16, V2.B16, V10.B16
	VAND NIBBLE.B16, V3.B16, V11.B16
	VAND NIBBLE.B16, V4.B16, V12.B16
	VAND NIBBLE.B16, V5.B16, V13.B16
	VAND NIBBLE.B16, V6.B16, V14.B16
	BY_LOW_NIBBLES(V8, V9, V10, V11, V24)
	BY_LOW_NIBBLES(V9, V10, V11, V12, V25)
	BY_LOW_NIBBLES(V10, V11, V12, V13, V26)
	BY_LOW_NIBBLES(V11, V12, V13, V14, V27)

	VORR  V24.B16, V25.B16, V8.B16
	VORR  V26.B16, V27.B16, V9.B16
	VORR  V8.B16, V9.B16, V8.B16
	UMAXP_B16(8, 8, 8)
	FMOVD F8, R4
	CBNZ  R4, high

store:
	MOVD.P R4, 8(BITMAP)
	SUBS   $64, LEFT
	BGT    next
	RET

high:
	VUSHR $4, V0.B16, V0.B16
	VUSHR $4, V1.B16, V1.B16
	VUSHR $4, V2.B16, V2.B16
	VUSHR $4, V3.B16, V3.B16
	VUSHR $4, V4.B16, V4.B16
	VUSHR $4, V5.B16, V5.B16
	VUSHR $4, V6.B16, V6.B16
	BY_HIGH_NIBBLES(V0, V1, V2, V3, V24)
	BY_HIGH_NIBBLES(V1, V2, V3, V4, V25)
	BY_HIGH_NIBBLES(V2, V3, V4, V5, V26)
	BY_HIGH_NIBBLES(V3, V4, V5, V6, V27)

	// The four marks of a lane make a nibble, and two nibbles a byte.
	VSRI  $1, V24.B16, V25.B16
	VSRI  $1, V26.B16, V27.B16
	VSRI  $2, V25.B16, V27.B16
	VUSHR $4, V27.B16, V8.B16
	VUSRA $4, V8.H8, V8.H8
	VUZP1 V8.B16, V8.B16, V8.B16
	FMOVD F8, R4
	B     store

#define IN_ALPHABET(v) \
	VUSHR  $4, v.B16, V4.B16         \
	VAND   NIBBLE.B16, v.B16, v.B16  \
	VTBL   v.B16, [V16.B16], v.B16   \
	VTBL   V4.B16, [V17.B16], V4.B16 \
	VCMTST V4.B16, v.B16, v.B16

// func markAlphabetNEON(gate *Gate, text []byte, n int, bitmap []uint64)
TEXT ·markAlphabetNEON(SB), NOSPLIT, $0-64
	MOVD  gate+0(FP), R0
	MOVD  text_base+8(FP), TEXT_AT
	MOVD  n+32(FP), LEFT
	MOVD  bitmap_base+40(FP), BITMAP
	VLD1  (R0), [V16.B16, V17.B16]
	VMOVI $15, NIBBLE.B16
	LOAD_BIT_OF

next:
	VLD1.P 64(TEXT_AT), [V0.B16, V1.B16, V2.B16, V3.B16]
	IN_ALPHABET(V0)
	IN_ALPHABET(V1)
	IN_ALPHABET(V2)
	IN_ALPHABET(V3)
	STORE_MARKS(BITMAP)
	SUBS   $64, LEFT
	BGT    next
	RET

#define IS_WANTED(v) \
	VORR  V17.B16, v.B16, v.B16 \
	VCMEQ V16.B16, v.B16, v.B16

// func markByteNEON(want, ignore byte, text []byte, n int, bitmap []uint64)
TEXT ·markByteNEON(SB), NOSPLIT, $0-64
	MOVBU want+0(FP), R4
	MOVBU ignore+1(FP), R5
	MOVD  text_base+8(FP), TEXT_AT
	MOVD  n+32(FP), LEFT
	MOVD  bitmap_base+40(FP), BITMAP
	VDUP  R4, V16.B16
	VDUP  R5, V17.B16
	LOAD_BIT_OF

next:
	VLD1.P 64(TEXT_AT), [V0.B16, V1.B16, V2.B16, V3.B16]
	IS_WANTED(V0)
	IS_WANTED(V1)
	IS_WANTED(V2)
	IS_WANTED(V3)
	STORE_MARKS(BITMAP)
	SUBS   $64, LEFT
	BGT    next
	RET

#define ALL_EQUAL(v, a, b, c) \
	VCMEQ v.B16, a.B16, a.B16 \
	VCMEQ v.B16, b.B16, b.B16 \
	VCMEQ v.B16, c.B16, c.B16 \
	VAND  a.B16, b.B16, v.B16 \
	VAND  c.B16, v.B16, v.B16

// func markRunsNEON(text []byte, n int, bitmap []uint64)
TEXT ·markRunsNEON(SB), NOSPLIT, $0-56
	MOVD text_base+0(FP), TEXT_AT
	MOVD n+24(FP), LEFT
	MOVD bitmap_base+32(FP), BITMAP
	ADD  $1, TEXT_AT, R4
	ADD  $2, TEXT_AT, R5
	ADD  $3, TEXT_AT, R6
	LOAD_BIT_OF

next:
	VLD1.P 64(TEXT_AT), [V0.B16, V1.B16, V2.B16, V3.B16]
	VLD1.P 64(R4), [V4.B16, V5.B16, V6.B16, V7.B16]
	VLD1.P 64(R5), [V8.B16, V9.B16, V10.B16, V11.B16]
	VLD1.P 64(R6), [V12.B16, V13.B16, V14.B16, V15.B16]
	ALL_EQUAL(V0, V4, V8, V12)
	ALL_EQUAL(V1, V5, V9, V13)
	ALL_EQUAL(V2, V6, V10, V14)
	ALL_EQUAL(V3, V7, V11, V15)
	STORE_MARKS(BITMAP)
	SUBS   $64, LEFT
	BGT    next
	RET
