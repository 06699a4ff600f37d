//go:build !purego

#include "textflag.h"

#define LINE 64

// func request(start unsafe.Pointer, size int)
TEXT ·request(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1
	AND  $-LINE, R0

next:
	PRFM (R0), PLDL2KEEP
	ADD  $LINE, R0
	CMP  R1, R0
	BLO  next
	RET
