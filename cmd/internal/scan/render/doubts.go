package render

import (
	"fmt"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"
)

// Doubts counts the results that rest on doubtful hits alone, where the output cannot say so. It is
// safe for concurrent use.
type Doubts struct{ count atomic.Int64 }

func (d *Doubts) add(n int64) {
	if d != nil && n > 0 {
		d.count.Add(n)
	}
}

// Warning returns what to say of f.Doubts once the scan has ended, or "".
func (f Format) Warning() string {
	count := int(f.Doubts.count.Load())
	if count == 0 {
		return ""
	}
	results := english.Plural(count, "line has", "lines have") + " only doubtful hits"
	f = f.normal()
	switch {
	case f.listsMatches():
		results = english.Plural(count, "hit is", "hits are") + " doubtful"
	case f.needsOneLine() && !f.Invert:
		results = english.Plural(count, "file has", "files have") + " only doubtful hits"
	}
	return fmt.Sprintf("%s: the text next to the indicator could be part of it (--json marks such hits)", results)
}
