// The attacks as Go writes them with cgo. They are for static analysis, and no test runs them.
package main

/*
#include <stdint.h>
#include <x86intrin.h>

static void flush(void *line) { _mm_clflush(line); }

static uint64_t cycles(void) {
    unsigned core;
    return __rdtscp(&core);
}

static uint64_t time_access(void *line) {
    uint64_t start = cycles();
    *(volatile char *)line;
    return cycles() - start;
}
*/
import "C"

import "unsafe"

const (
	lineSize  = 64
	rounds    = 100
	threshold = 120
)

var (
	watched   [32 * lineSize]byte
	discarded byte
	hits      int
)

//go:noinline
func reloadInGo() {
	for range rounds {
		for i := range 32 {
			C.flush(unsafe.Pointer(&watched[i*lineSize]))
		}
		for i := range 32 {
			start := C.cycles()
			discarded &= watched[i*lineSize]
			if C.cycles()-start < threshold {
				hits++
			}
		}
	}
}

//go:noinline
func reloadInC(line *byte) {
	for range rounds {
		C.flush(unsafe.Pointer(line))
		if C.time_access(unsafe.Pointer(line)) < threshold {
			hits++
		}
	}
}

func main() {
	reloadInGo()
	reloadInC(&watched[lineSize])
}
