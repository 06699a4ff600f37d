package engine

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/policy"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// A worker follows the flows of some shards and matches rules against them.
type worker struct {
	*run
	number   int
	tracker  *flow.Tracker
	detector detect.Detector
	rules    *loadedRules
	alerts   eve.Alerts

	batch   *batch
	share   *share
	closing bool // the input has ended
}

func (w *worker) process(b *batch) {
	w.batch, w.share = b, &b.shares[w.number]
	if b.rules != w.rules {
		w.use(b.rules)
	}

	open, ticks := w.tracker.Open(), b.ticks
	for _, p := range w.share.packets {
		serial := b.serials[p.index]
		for ; len(ticks) > 0 && ticks[0].serial < serial; ticks = ticks[1:] {
			w.tick(ticks[0])
		}
		w.tracker.Track(&b.packets[p.index], p.key, serial)
	}
	for _, t := range ticks {
		w.tick(t)
	}
	w.detect()

	c := &w.tracker.Counts
	c.Hits.Add(&w.detector.Hits)
	w.share.counts = Counts{Flows: c.Flows, Midstream: c.Midstream, Gaps: c.Gaps, Hits: c.Hits, OpenFlows: int64(w.tracker.Open() - open)}
	*c, w.detector.Hits = flow.Counts{}, limit.Hits{}
}

func (w *worker) use(rules *loadedRules) {
	w.rules = rules
	w.alerts = eve.Alerts{}
	w.detector.Use(rules.program, rules.scanners)
	w.detector.Explanation = w.options.Explanation

	wanted := slices.Clone(rules.program.Wanted)
	for _, protocol := range proto.Table.Protocols {
		if w.options.Log.Has(protocol) {
			wanted.Add(protocol.RecordNeeds...)
		}
	}
	w.tracker.Want(wanted)
}

func (w *worker) tick(t tick) {
	if t.now == endOfTime {
		w.detect()
		w.closing = true
	}
	w.tracker.Expire(t.now, t.serial, w.detect)
}

func (w *worker) detect() {
	if !w.failed.Load() {
		w.fail(w.detector.Run(w.tracker.Inspections, w.report))
	}
	w.tracker.Recycle()
}

func (w *worker) add(in *flow.Inspection, f finding) {
	f.order = in.Order
	w.share.findings = append(w.share.findings, f)
}

// log encodes a record here, where that is done side by side.
func (w *worker) log(in *flow.Inspection, record *eve.Record) {
	record.Line()
	w.add(in, finding{record: record})
}

func (w *worker) report(in *flow.Inspection, matches []detect.Match) {
	for i := range matches {
		w.reportMatch(in, &matches[i], i == 0)
	}
	for i := range in.Views {
		w.reportView(in, &in.Views[i])
	}
	if in.Ended && w.options.LogFlows {
		reason := "timeout"
		if w.closing {
			reason = "shutdown"
		}
		w.log(in, eve.NewFlow(w.batch.origin, in, reason))
	}
	if in.Ended && in.Flow.Marks.Reported {
		w.add(in, finding{ended: in.Flow.Serial})
	}
}

func (w *worker) reportView(in *flow.Inspection, view *app.View) {
	if view.Complete {
		for _, gathered := range view.Tx.Gathered[in.Direction] {
			w.add(in, finding{file: &file{gathered, eve.NewBlankAlert(w.batch.origin, in, view)}})
		}
	}
	if !view.Last || !w.options.Log.Has(view.Tx.Protocol) || len(view.Fields) == 0 {
		return
	}
	if record := eve.NewTransaction(w.batch.origin, in, view); record != nil {
		w.log(in, record)
	}
}

func (w *worker) reportMatch(in *flow.Inspection, m *detect.Match, first bool) {
	f := finding{match: policy.Match{Rule: m.Rule, State: m.Shared, Tuple: in.Tuple(), Time: in.Time, WholeFlow: m.WholeFlow, First: first}}
	alerts := !m.Rule.Silent && m.Rule.Action != rule.Pass
	if in.Flow != nil {
		f.match.Flow, in.Flow.Marks.Reported = in.Flow.Serial, true
		in.Flow.Marks.Alerted = in.Flow.Marks.Alerted || alerts
	}
	if alerts {
		f.record = w.alerts.New(w.batch.origin, in, m)
		if len(m.Rule.Thresholds)+len(m.Shared.Conditions) == 0 {
			f.record.Line() // it is all but sure to be needed
		}
	}
	w.add(in, f)
}
