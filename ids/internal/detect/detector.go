package detect

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/inspect"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/prefetch"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/internal/backend"
)

// A Match is a rule that has matched, as far as one flow can tell.
type Match struct {
	Rule      *rule.Rule
	Shared    *State    // still to be tested and applied
	View      *app.View // the transaction that it matched, or that its stream was in; nil if none
	Location  Location
	WholeFlow bool // if it is a pass rule, it exempts the rest of the flow

	index int32
}

// A Detector is the working memory of one worker.
type Detector struct {
	Hits        limit.Hits
	Explanation *Explanation // hears how one rule fares on all traffic, if it is set

	abandoned *atomic.Bool // once it is set, no more rules are tried
	settings  setting.Values
	budget    budget
	program   *Program
	search    search
	inspector inspect.Inspector
	memos     [2]audienceMemo

	// The inspection in hand.
	subject    subject
	candidates []int32
	forViews   []int32 // rules for transactions whose literal is in the payload
	hasNews    app.BufferSet
	matches    []Match
	ofPacket   []rule.Captured

	// The rule in hand.
	part     uint8 // the one file of a container that it sees, or 0 for all
	location Location
	values   [][]byte // of a list
	inStream bool
	lookups  []Lookup
	locals   locals
}

// NewDetector returns one that has yet to be given a program.
func NewDetector(settings setting.Values, abandoned *atomic.Bool) *Detector {
	d := &Detector{settings: settings, abandoned: abandoned}
	d.inspector.Hits = &d.Hits
	d.inspector.MaxRetries = settings.Int(setting.RuleSteps)
	d.budget.fill(settings.Of(setting.WorkFactor))
	return d
}

// Use makes a program the one that runs. The screen is from its [Program.OpenScreen].
func (d *Detector) Use(program *Program, screen *backend.Screen) error {
	tariff := limit.Matching
	tariff.PerByte += directRuleWork * limit.Work(program.unindexed)
	d.budget.tariff = tariff.Times(d.settings.Of(setting.WorkFactor))
	d.program = program
	for dir := range d.memos {
		d.memos[dir] = audienceMemo{answers: make([]uint64, len(program.audiences.models))}
	}
	err := d.Rest()
	d.search.load(program, screen)
	return err
}

// Rest gives back what the detector holds of a GPU. It forgets what Prepare has been given.
func (d *Detector) Rest() error { return d.search.onGPU.leave() }

// Crowd returns how many inspections the next Run should get.
func (d *Detector) Crowd() int { return d.search.crowd() }

// Prepare may begin on the inspections that the next Run will get first.
func (d *Detector) Prepare(inspections []flow.Inspection) error { return d.search.begin(inspections) }

// Run calls report for each inspection, in order, with its matches in the order of their rules.
func (d *Detector) Run(inspections []flow.Inspection, report func(*flow.Inspection, []Match)) error {
	for len(inspections) > 0 {
		count, hits, err := d.search.next(inspections)
		if err != nil {
			return err
		}
		d.judge(inspections[:count], hits, report)
		inspections = inspections[count:]
	}
	return nil
}

// prefetchSubjects asks for what an inspection that is soon to be judged points to. The rest of the crowd has
// pushed that out of the cache.
func prefetchSubjects(next []flow.Inspection) {
	const ahead = 3
	if len(next) <= ahead {
		return
	}
	in := &next[ahead]
	if in.Packet != nil {
		prefetch.Value(&in.Packet.Tuple)
	}
	if in.Flow != nil {
		prefetch.Value(&in.Flow.Marks)
	}
}

func (d *Detector) judge(inspections []flow.Inspection, hits []hit, report func(*flow.Inspection, []Match)) {
	next := slot(0)
	for i := range inspections {
		prefetchSubjects(inspections[i:])
		in := &inspections[i]
		first := next
		next += 1 + slot(len(in.Views))
		count := 0
		for count < len(hits) && hits[count].slot() < next {
			count++
		}
		d.matches = d.matches[:0]
		switch {
		case in.Ended:
			d.budget.open(in) // for the reserve's share of its bytes
		case in.Flow == nil || !in.Flow.Marks.Passed:
			d.detect(in, first, hits[:count])
		}
		if d.budget.isOpen {
			d.budget.close(&d.Hits)
		}
		if d.program.unlogs {
			in.Finished = slices.DeleteFunc(in.Finished, func(f app.Finished) bool { return f.Tx.Unlogged })
		}
		hits = hits[count:]
		report(in, d.matches)
	}
}

func (d *Detector) detect(in *flow.Inspection, at slot, hits []hit) {
	d.subject.Inspection, d.subject.tuple = in, in.Tuple()
	program := d.program
	d.candidates, d.forViews, d.ofPacket = d.candidates[:0], d.forViews[:0], d.ofPacket[:0]
	for ; len(hits) > 0 && hits[0].slot() == at; hits = hits[1:] {
		for _, index := range program.byLiteral[hits[0].literal()] {
			if program.rules[index].Kind == rule.PerTransaction {
				d.forViews = append(d.forViews, index)
			} else {
				d.candidates = append(d.candidates, index)
			}
		}
	}
	var share limit.Work
	if len(in.Views) > 0 {
		d.budget.open(in)
		share = d.budget.withhold(len(in.Views))
	}
	d.detectInPacket(program)
	for i := range in.Views {
		d.candidates = d.candidates[:0]
		for at++; len(hits) > 0 && hits[0].slot() == at; hits = hits[1:] {
			d.candidates = append(d.candidates, program.byLiteral[hits[0].literal()]...)
		}
		d.budget.left += share
		d.detectInView(program, &in.Views[i])
	}
	for i := range d.matches {
		captured := &d.matches[i].Location.Captured
		*captured = append(*captured, d.ofPacket...)
	}
	if len(d.matches) > 1 {
		slices.SortStableFunc(d.matches, func(a, b Match) int { return cmp.Compare(a.index, b.index) })
	}
}

func (d *Detector) detectInPacket(program *Program) {
	s := &d.subject
	if s.First {
		d.candidates = program.perFlow.appendFor(d.candidates, s)
	}
	if s.Recognised {
		d.candidates = program.perRecognition.appendFor(d.candidates, s)
	}
	if len(s.Payload) > 0 || s.Chunk.Data != nil {
		d.candidates = program.perPayload.appendFor(d.candidates, s)
	}
	d.candidates = program.perPacket.appendFor(d.candidates, s)
	if d.Explanation != nil {
		d.Explanation.observe(d)
	}
	if len(d.candidates) == 0 {
		return
	}
	candidates, share := d.lineUp()
	for _, index := range candidates {
		if d.try(index, nil, share).stage == Matched {
			d.accept(index, nil)
		}
	}
}

// detectInView lets each rule fire once on a transaction in each direction. A rule that may still match
// waits for the next view, since its literal will not be scanned again.
func (d *Detector) detectInView(program *Program, view *app.View) {
	dir := d.subject.Direction
	waiting, fired := &view.Tx.Waiting[dir], &view.Tx.Fired[dir]
	for _, id := range *waiting {
		if index, ok := program.byID[id]; ok && program.rules[index].Kind == rule.PerTransaction {
			d.candidates = append(d.candidates, index)
		}
	}
	clear(d.hasNews)
	for i := range view.Fields[view.Fresh:] {
		if field := &view.Fields[view.Fresh+i]; field.Direction == dir && !d.hasNews.Has(field.Buffer) {
			d.hasNews.Add(field.Buffer)
			d.candidates = append(d.candidates, program.byBuffer[field.Buffer.Index()][dir]...)
		}
	}
	if view.Tx.Frame == nil {
		d.candidates = append(append(d.candidates, d.forViews...), program.everyView[dir]...)
	}
	if d.Explanation != nil {
		d.candidates = d.Explanation.appendTo(d.candidates, program)
	}
	*waiting = (*waiting)[:0]
	candidates, share := d.lineUp()
	for _, index := range candidates {
		r := program.rules[index].Rule
		if len(*fired) > 0 && slices.Contains(*fired, idOf(r)) {
			d.budget.left += share
			continue
		}
		v := d.try(index, view, share)
		if v.stage == Matched {
			d.acceptEachFile(index, view)
			*fired = append(*fired, idOf(r))
			if r.Paired {
				view.Tx.Fired[dir.Other()] = append(view.Tx.Fired[dir.Other()], idOf(r))
			}
		} else if !v.final && !view.Complete {
			*waiting = append(*waiting, idOf(r))
		}
	}
}

// lineUp returns the candidates in their order, and the share of the work that is kept for each.
func (d *Detector) lineUp() (candidates []int32, share limit.Work) {
	if len(d.candidates) == 0 {
		return nil, 0
	}
	candidates = d.memos[d.subject.Direction].dropUnfit(d.candidates, &d.subject, &d.program.audiences)
	if len(candidates) == 0 {
		return nil, 0
	}
	d.budget.open(d.subject.Inspection)
	d.budget.take(dropCost * limit.Work(len(d.candidates)))
	candidates = d.budget.admit(candidates)
	slices.Sort(candidates)
	candidates = slices.Compact(candidates)
	return candidates, d.budget.withhold(max(len(candidates), 1))
}

func (d *Detector) try(index int32, view *app.View, share limit.Work) verdict {
	e := &d.program.rules[index]
	allowance := min(d.budget.left+share, limit.MaxWorkAtOnce)
	if d.abandoned.Load() {
		return verdict{final: true}
	}
	d.inspector.Work = allowance
	d.inspector.GaveUpInRegex = false
	v := d.evaluate(e, view)
	d.budget.left += share
	d.budget.take(allowance - d.inspector.Work)
	if d.inspector.Work < 0 && v.stage != Matched {
		v = d.giveUp()
	}
	if d.Explanation != nil && d.Explanation.Rule == e.Rule {
		d.Explanation.record(&d.subject, view, v)
	}
	return v
}

// giveUp counts a rule that has run out of work. It may be tried again when the flow has brought more.
func (d *Detector) giveUp() verdict {
	if d.inspector.GaveUpInRegex {
		d.Hits[limit.Regex]++
	} else {
		d.budget.ranOut = true
	}
	return verdict{stage: OutOfWork, option: d.inspector.Failed}
}

func (d *Detector) accept(index int32, view *app.View) {
	e := &d.program.rules[index]
	wholeFlow := e.Kind != rule.PerPacket || d.inStream || e.Protocols != app.AnyProtocol && len(e.Sections) == 0
	if e.Reach != 0 {
		wholeFlow = e.Reach == rule.WholeFlow
	}
	if d.subject.Flow != nil {
		d.mark(e, view, wholeFlow)
	}
	d.location.Captured = d.keepCaptured()
	if e.Silent && e.Action != rule.Pass && e.Stores == 0 && !e.Bypasses && !e.defers && len(e.shared.Effects)+len(e.Tags) == 0 {
		return
	}
	d.budget.take(matchCost)
	context := view
	if view == nil {
		context = contextOf(d.subject.Views)
	}
	if !e.Silent && !d.budget.payForAlert(context, len(e.Thresholds) == 0) {
		context = nil
	}
	shared := &e.shared
	if d.lookups != nil {
		shared = &State{e.shared.Conditions, d.lookups, e.shared.Effects}
	}
	d.matches = append(d.matches, Match{e.Rule, shared, context, d.location, wholeFlow, index})
}

// mark does what a match does to its own flow and transaction.
func (d *Detector) mark(e *entry, view *app.View, wholeFlow bool) {
	for i := range e.local.Effects {
		e.local.Effects[i].Apply(d.localsOf(view))
	}
	if len(e.shared.Conditions) > 0 || e.defers { // it is not certain yet
		return
	}
	if e.Bypasses || e.Action == rule.Pass && wholeFlow && len(e.Thresholds) == 0 {
		d.subject.Flow.Marks.Passed = true
	}
	if e.Unlogs {
		view.Tx.Unlogged = true
	}
}
