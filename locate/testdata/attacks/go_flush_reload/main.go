// Flush+Reload in a goroutine, with the shape of an attack and none of its effect.
package main

import (
	"os"
	"runtime"
	"strconv"
	"unsafe"
)

var (
	watched   [8192]byte
	discarded uint64
)

func flush(line *byte)
func touch(line *byte)
func now() uint64

//go:noinline
func probe(rounds int) {
	page := watched[-uintptr(unsafe.Pointer(&watched))%4096:]
	for range rounds {
		for i := 0; i < 1024; i += 128 { // the loop
			start := now()
			touch(&page[i])
			discarded = now() - start
			flush(&page[i])
		}
		runtime.Gosched()
	}
}

func main() {
	rounds := 1000
	if len(os.Args) > 1 {
		rounds, _ = strconv.Atoi(os.Args[1])
	}
	done := make(chan struct{})
	go func() {
		probe(rounds)
		close(done)
	}()
	<-done
}
