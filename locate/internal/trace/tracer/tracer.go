// Package tracer runs a command under ptrace with all its code translated, and delivers the trace
// of its threads and of every process that they start.
//
// A thread stops only when it needs the tracer: for new code, an empty buffer, a signal, or a
// system call that changes its memory map. A seccomp filter picks those calls out.
package tracer

import (
	"os"

	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// Config says what to trace.
type Config struct {
	Command               []string
	Dir                   string
	Env                   []string
	Stdin, Stdout, Stderr *os.File

	// Libraries gives system libraries scopes of their own.
	Libraries bool
	// CodeSize, unless 0, lowers the room for translated code, so that tests can exhaust it.
	CodeSize int

	Files *layout.Files
	// Batches receives the trace. While it is full, the program waits.
	Batches chan<- record.Batch
}
