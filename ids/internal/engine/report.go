package engine

import (
	"sync"

	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/policy"
)

// A finding is a result of a worker: a match, a file, a record to log, or the end of a flow. One that is none of
// these only says that the worker has got so far.
type finding struct {
	order   flow.Order
	match   policy.Match
	draft   eve.Draft
	record  *eve.Record
	file    *file
	carried *carriedFile
	ended   uint64 // the flow's serial
}

func (f *finding) alert() *eve.Record {
	if f.record != nil {
		return f.record
	}
	return f.draft.Record()
}

// A report is some findings of one worker, in order.
type report struct {
	findings []finding
	size     int // roughly, in bytes
	isLast   bool
	counts   Counts // of the whole batch, in the last
}

const (
	fullReport  = 512 << 10
	findingSize = 512
	carriedSize = 32 << 10
)

var idleReports = sync.Pool{New: func() any { return new(report) }}

// close adds the report's counts to its batch, gives it up, and says whether it was the last.
func (r *report) close(b *batch) (wasLast bool) {
	wasLast = r.isLast
	b.counts.add(&r.counts)
	clear(r.findings)
	*r = report{findings: r.findings[:0]}
	idleReports.Put(r)
	return wasLast
}
