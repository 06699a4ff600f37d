package engine

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/policy"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/watchlist"
)

// A worker follows the flows of some shards and matches rules against them.
type worker struct {
	*run
	number     int
	tracker    *flow.Tracker
	detector   *detect.Detector
	rules      *loadedRules
	alerts     eve.Alerts
	mostAlerts int               // on one packet
	indicators *watchlist.Finder // or nil
	homeless   uint64            // files that rules picked, with no folder to store them in
	picks      map[uint64][]pick // by the serial of the flow

	reports chan *report // nil if it is the only one, and merges them itself
	report  *report
	batch   *batch
	origin  eve.Origin
	memo    eve.Memo
	closing bool // the input has ended, or one capture of it
}

func newWorker(r *run, number int) *worker {
	w := &worker{run: r, number: number, report: new(report), mostAlerts: r.options.Settings.Int(setting.AlertsPerPacket)}
	w.detector = detect.NewDetector(r.options.Settings, &r.abandoned)
	options := r.flowOptions
	options.Crowd = w.detector.Crowd()
	options.Logged = r.options.Log
	options.Relieve = w.detect
	options.BeforeWaiting = w.sayHowFar
	w.tracker = flow.NewTracker(options)
	w.picks = map[uint64][]pick{}
	if r.options.Indicators != nil {
		w.indicators = r.options.Indicators.NewFinder()
	}
	return w
}

func (w *worker) process(b *batch) {
	w.batch = b
	w.setOrigin(b.origin)
	if b.rules != w.rules {
		w.use(b.rules)
	}

	var abandoned uint64
	open, ticks := w.tracker.Open(), b.ticks
	share := b.shares[w.number]
	for i, p := range share {
		b.prefetch(share[i:])
		for ; len(ticks) > 0 && ticks[0].serial < p.serial; ticks = ticks[1:] {
			w.tick(ticks[0])
		}
		if w.abandoned.Load() {
			abandoned++
		} else {
			w.tracker.Track(&b.packets[p.index], p.key, p.serial)
			w.fail(w.detector.Prepare(w.tracker.Inspections))
		}
	}
	for _, t := range ticks {
		w.tick(t)
	}
	w.detect()

	c := &w.tracker.Counts
	c.Hits.Add(&w.detector.Hits)
	w.report.isLast = true
	w.report.counts = Counts{
		Flows: c.Flows, Midstream: c.Midstream, Gaps: c.Gaps, OutOfWindow: c.OutOfWindow, Hits: c.Hits, Tally: c.Tally,
		OpenFlows: int64(w.tracker.Open() - open), Abandoned: abandoned, Store: StoreCounts{Homeless: w.homeless},
	}
	w.homeless = 0
	*c, w.detector.Hits = flow.Counts{}, limit.Hits{}
	w.send()
}

func (w *worker) setOrigin(origin eve.Origin) {
	w.origin = origin
	w.origin.Memo = &w.memo
}

// send waits if the merger is far behind. After the last report, the batch is no longer the worker's.
func (w *worker) send() {
	if w.reports == nil {
		w.merger.takeAll(w.batch, w.report)
	} else {
		w.reports <- w.report
	}
	w.report = idleReports.Get().(*report)
}

// sayHowFar lets the merger go on with the workers that this one is about to wait for.
func (w *worker) sayHowFar(order flow.Order) {
	w.detect()
	w.report.findings = append(w.report.findings, finding{order: order})
	w.send()
}

func (w *worker) use(rules *loadedRules) {
	w.rules = rules
	w.alerts = eve.Alerts{Details: w.options.Details}
	w.fail(w.detector.Use(rules.program, rules.screen))
	w.detector.Explanation = w.options.Explanation

	wanted := slices.Clone(rules.program.Wanted)
	for _, protocol := range proto.Table.Protocols {
		if w.options.Log.Has(protocol) || w.options.LogFiles && protocol.CarriesFiles {
			wanted.Add(protocol.RecordNeeds...)
		}
	}
	if w.indicators != nil {
		wanted.Add(observedBuffers(proto.Table)...)
	}
	w.tracker.Want(wanted, rules.program.Watched)
	w.tracker.WantFiles(w.fileNeeds(rules.program))
}

func (w *worker) tick(t tick) {
	switch isAbandoned := w.abandoned.Load(); {
	case isAbandoned && t.census != nil:
		t.census.Abstain()
	case isAbandoned:
	case t.census != nil:
		w.tracker.Report(t.census, t.serial)
	case t.now == endOfTime:
		w.endAllFlows(t)
	default:
		w.tracker.Expire(t.now, t.serial)
	}
}

func (w *worker) endAllFlows(t tick) {
	w.detect()
	w.closing = true
	if t.serial == w.batch.first {
		w.origin.Capture = cmp.Or(w.batch.Ended, w.origin.Capture)
	}
	w.tracker.Expire(t.now, t.serial)
	w.detect()
	w.closing = false
	w.setOrigin(w.batch.origin)
}

func (w *worker) detect() {
	if w.abandoned.Load() {
		w.fail(w.detector.Rest())
	} else {
		w.fail(w.detector.Run(w.tracker.Inspections, w.reportInspection))
	}
	w.tracker.Recycle()
	w.tracker.SetCrowd(w.detector.Crowd())
}

func (w *worker) add(in *flow.Inspection, f finding) {
	f.order = in.Order
	w.report.findings = append(w.report.findings, f)
	w.report.size += findingSize
	if f.record != nil { // it is encoded here, where that is done side by side
		w.report.size += 2 * len(f.record.Line())
	}
	if f.file != nil {
		w.report.size += f.file.Size()
	}
	if f.carried != nil {
		w.report.size += carriedSize
	}
	if w.report.size >= fullReport {
		w.send()
	}
}

func (w *worker) reportInspection(in *flow.Inspection, matches []detect.Match) {
	if w.options.LogAnomalies {
		for _, record := range eve.Anomalies(w.origin, in) {
			w.add(in, finding{record: record})
		}
	}
	w.alerts.Next()
	for i := range matches {
		w.reportMatch(in, &matches[i], i)
	}
	if w.indicators != nil {
		w.reportIndicators(in)
	}
	if w.recorder != nil {
		w.notePlace(in)
	}
	for i := range in.Views {
		w.reportView(in, &in.Views[i])
	}
	for i := range in.Finished {
		if record := eve.NewTransaction(w.origin, in, &in.Finished[i]); record != nil {
			w.add(in, finding{record: record})
		}
	}
	if in.Ended && w.options.LogFlows {
		reason := "timeout"
		if w.closing {
			reason = "shutdown"
		}
		w.add(in, finding{record: eve.NewFlow(w.origin, in, reason)})
	}
	if in.Ended && in.Flow.Marks.Reported {
		delete(w.picks, in.Flow.Serial)
		w.add(in, finding{ended: in.Flow.Serial})
	}
}

func (w *worker) reportView(in *flow.Inspection, view *app.View) {
	if view.Complete {
		for _, gathered := range view.Tx.Gathered[in.Direction] {
			w.add(in, finding{file: &file{gathered, eve.NewBlankAlert(w.origin, in, view)}})
		}
		w.reportFiles(in, view)
	}
}

func (w *worker) reportMatch(in *flow.Inspection, m *detect.Match, number int) {
	f := finding{match: policy.Match{Rule: m.Rule, State: m.Shared, Tuple: in.Tuple(), Time: in.Clock, WholeFlow: m.WholeFlow, First: number == 0}}
	w.notePick(in, m)
	alerts := !m.Rule.Silent
	if in.Flow != nil {
		f.match.Flow = in.Flow.Serial
		in.Flow.Marks.Reported = true
		in.Flow.Marks.Alerted = in.Flow.Marks.Alerted || alerts
	}
	if alerts {
		f.draft = w.alerts.Draft(w.origin, in, m)
	}
	if isAllButSure := len(m.Rule.Thresholds)+len(m.Shared.Conditions)+len(m.Shared.Lookups) == 0 && number < w.mostAlerts; alerts && isAllButSure {
		f.record = f.draft.Record()
	}
	w.add(in, f)
}
