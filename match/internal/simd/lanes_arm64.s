//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

#define CELLS    R0
#define COLUMNS  R1
#define INPUT    R2
#define LANE_LEN R3
#define STATES   R4
#define STEP     R5
#define AT       R6

// EACH_LANE gives op the register that holds each lane's state. R18 is the system's.
#define EACH_LANE(op) \
	op(R8);  op(R9);  op(R10); op(R11); op(R12); op(R13); op(R14); op(R15) \
	op(R16); op(R17); op(R19); op(R20); op(R21); op(R22); op(R23); op(R24)

#define BEGIN(state) \
	MOVWU (STATES)(AT<<2), state \
	ADD   LANE_LEN, AT

#define MOVE(state) \
	MOVBU (INPUT)(AT), R7          \
	MOVWU (COLUMNS)(R7<<2), R7     \
	ADDW  R7, state                \
	MOVWU (CELLS)(state<<2), state \
	MOVW  state, (STATES)(AT<<2)   \
	ADD   LANE_LEN, AT

// A whole step fits in a core's window, so all lanes can miss the cache at once with no prefetch.
//
// func walkLanesARM64(cells []uint32, columns *[256]uint32, text []byte, laneLen int, states []uint32)
TEXT ·walkLanesARM64(SB), NOSPLIT, $0-88
	MOVD cells_base+0(FP), CELLS
	MOVD columns+24(FP), COLUMNS
	MOVD text_base+32(FP), INPUT
	MOVD laneLen+56(FP), LANE_LEN
	MOVD states_base+64(FP), STATES
	MOVD $0, AT
	EACH_LANE(BEGIN)
	MOVD $1, STEP

step:
	MOVD STEP, AT
	EACH_LANE(MOVE)
	ADD  $1, STEP
	CMP  LANE_LEN, STEP
	BLT  step
	RET

// HAS_BIT tests 16 values. V16 picks the byte of each that has the bit, and V17 is the bit.
#define HAS_BIT(v) \
	VLD1.P 64(R0), [V4.B16, V5.B16, V6.B16, V7.B16]         \
	VTBL   V16.B16, [V4.B16, V5.B16, V6.B16, V7.B16], v.B16 \
	VCMTST V17.B16, v.B16, v.B16

// func markBitNEON(values []uint32, shift, n int, bitmap []uint64)
TEXT ·markBitNEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R0
	MOVD shift+24(FP), R1
	MOVD n+32(FP), R2
	MOVD bitmap_base+40(FP), R3
	LOAD_BIT_OF

	VMOVQ $0x1f1b17130f0b0703, $0x3f3b37332f2b2723, V16 // the top byte of each value
	LSR   $3, R1, R4
	VDUP  R4, V17.B16
	VSUB  V17.B16, V16.B16, V16.B16
	AND   $7, R1
	MOVD  $0x80, R4
	LSR   R1, R4
	VDUP  R4, V17.B16

next:
	HAS_BIT(V0)
	HAS_BIT(V1)
	HAS_BIT(V2)
	HAS_BIT(V3)
	STORE_MARKS(R3)
	SUBS $64, R2
	BGT  next
	RET
