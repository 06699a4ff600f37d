package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// postponeFirstCollection lets the heap reach 32 MiB, and not 4, before the collector first runs.
// Starting it costs a tenth of a short scan, which has no garbage to speak of.
var postponeFirstCollection = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(800)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
})
