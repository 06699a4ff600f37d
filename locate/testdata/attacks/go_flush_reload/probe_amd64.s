#include "textflag.h"

TEXT ·flush(SB), NOSPLIT, $0-8
	MOVQ line+0(FP), AX
	CLFLUSH (AX)
	RET

TEXT ·touch(SB), NOSPLIT, $0-8
	MOVQ line+0(FP), AX
	MOVB (AX), AX
	RET

TEXT ·now(SB), NOSPLIT, $0-8
	LFENCE
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET
