package cli

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// A heapPacer leaves room for garbage: as much as is in use, up to 128 MiB, or half as much if that is more. Each
// collection marks all the rules again, so with less the records of a busy log would cost more than their making.
type heapPacer struct{ percent int }

func (p *heapPacer) adjust() {
	const room, least, most = 128 << 20, 50, 100
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := int(min(max(room*100/max(live[0].Value.Uint64(), 1), least), most))
	if percent != p.percent {
		p.percent = percent
		debug.SetGCPercent(percent)
	}
}
