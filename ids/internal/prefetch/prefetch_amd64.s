//go:build !purego

#include "textflag.h"

#define LINE 64

// func request(start unsafe.Pointer, size int)
TEXT ·request(SB), NOSPLIT, $0-16
	MOVQ start+0(FP), AX
	MOVQ size+8(FP), BX
	ADDQ AX, BX
	ANDQ $-LINE, AX

next:
	PREFETCHT1 (AX)
	ADDQ       $LINE, AX
	CMPQ       AX, BX
	JB         next
	RET
