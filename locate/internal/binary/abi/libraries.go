package abi

import (
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// languageClocks return the time on every system. Each has the name that reports give it.
var languageClocks = map[string]string{
	"clock":         "clock",
	"omp_get_wtime": "omp_get_wtime",

	"_ZNSt6chrono3_V212steady_clock3nowEv": "std::chrono::steady_clock",
	"_ZNSt6chrono3_V212system_clock3nowEv": "std::chrono::system_clock",
	"_ZNSt3__16chrono12steady_clock3nowEv": "std::chrono::steady_clock",
	"_ZNSt3__16chrono12system_clock3nowEv": "std::chrono::system_clock",

	"time.Now":         "time.Now",
	"time.Since":       "time.Since",
	"time.runtimeNano": "runtime.nanotime",
	"runtime.nanotime": "runtime.nanotime",
	// Inlining leaves only this of runtime.nanotime.
	"runtime.nanotime1": "runtime.nanotime",

	"std::time::Instant::now":       "Instant::now",
	"std::time::Instant::elapsed":   "Instant::elapsed",
	"<std::time::Instant>::now":     "Instant::now",
	"<std::time::Instant>::elapsed": "Instant::elapsed",
}

func withLanguageClocks(clocks map[string]*Clock) map[string]*Clock {
	for function, name := range languageClocks {
		clocks[function] = &Clock{Name: name}
	}
	return clocks
}

// GoFirstArgument is where Go's own functions take their first argument, on every system.
const GoFirstArgument = x86.RAX

var fillerPrefixes = []string{
	"memcpy", "mempcpy", "memmove", "memset", "memclr", "bzero", "explicit_bzero",
	"strcpy", "strncpy", "stpcpy", "sprintf", "snprintf", "fread",
	"RtlCopyMemory", "RtlMoveMemory", "RtlFillMemory", "RtlZeroMemory",
}

// FillsMemory reports whether a library function writes where its first argument points. The size
// is taken to be its third.
func FillsMemory(linked string) bool {
	name := strings.TrimPrefix(strings.TrimLeft(linked, "_"), "runtime.")
	return slices.ContainsFunc(fillerPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// ReadsInput reports whether a library function fills the buffer that is its second argument, and
// whose size is its third.
func ReadsInput(linked string) bool {
	return linked == "read" || linked == "_read" || linked == "ReadFile" || strings.HasPrefix(linked, "pread")
}

// PointerArguments is how many of the first arguments of an unknown callee may point to its results.
const PointerArguments = 4
