package hugepage

import "syscall"

func advise(memory []byte) {
	// A refusal costs only speed.
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE)
}
