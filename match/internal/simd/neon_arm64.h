// Instructions that Go's assembler lacks. Their operands are the numbers of registers, in Go's
// order: the destination comes last.
#define ENCODE(op, m, n, d) WORD $((op) | (m)<<16 | (n)<<5 | (d))

#define MUL_S4(m, n, d)    ENCODE(0x4ea09c00, m, n, d) // d = n * m
#define MLA_S4(m, n, d)    ENCODE(0x4ea09400, m, n, d) // d += n * m
#define USHL_S4(m, n, d)   ENCODE(0x6ea04400, m, n, d) // d = n << m, or n >> -m
#define SMULL_H4(m, n, d)  ENCODE(0x0e60c000, m, n, d) // 32-bit products of the low four signed halfwords
#define SMULL2_H8(m, n, d) ENCODE(0x4e60c000, m, n, d) // the same of the high four
#define UMINP_B16(m, n, d) ENCODE(0x6e20ac00, m, n, d) // the lesser of each two bytes of n, and then of m
#define UMAXP_B16(m, n, d) ENCODE(0x6e20a400, m, n, d) // the greater
#define LDR_Q(m, n, d)     ENCODE(0x3ce06800, m, n, d) // d = the 16 bytes at Rn + Rm

// FOUR applies one of those to m and each of four registers from n on, into four from d on.
#define FOUR(op, m, n, d) op(m, n, d); op(m, n+1, d+1); op(m, n+2, d+2); op(m, n+3, d+3)

// BIT_OF holds 1 << (i%8) in byte i.
#define BIT_OF V31
#define LOAD_BIT_OF VMOVQ $0x8040201008040201, $0x8040201008040201, BIT_OF

// STORE_MARKS stores a bit for each byte of V0 to V3, which are 0 or 0xff, and advances bitmap.
#define STORE_MARKS(bitmap) \
	VAND    BIT_OF.B16, V0.B16, V0.B16 \
	VAND    BIT_OF.B16, V1.B16, V1.B16 \
	VAND    BIT_OF.B16, V2.B16, V2.B16 \
	VAND    BIT_OF.B16, V3.B16, V3.B16 \
	VADDP   V1.B16, V0.B16, V0.B16     \
	VADDP   V3.B16, V2.B16, V2.B16     \
	VADDP   V2.B16, V0.B16, V0.B16     \
	VADDP   V0.B16, V0.B16, V0.B16     \
	FMOVD.P F0, 8(bitmap)
