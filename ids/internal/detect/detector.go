package detect

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/inspect"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// A Match is a rule that has matched, as far as one flow can tell.
type Match struct {
	Rule      *rule.Rule
	Shared    *State    // still to be tested and applied
	View      *app.View // nil unless the rule is for transactions
	Location  Location
	WholeFlow bool // if it is a pass rule, it exempts the rest of the flow

	index int32
}

// A Detector is the working memory of one worker.
type Detector struct {
	Hits        limit.Hits
	Explanation *Explanation // hears how one rule fares on all traffic, if it is set

	prefilter prefilter
	inspector inspect.Inspector

	// The inspection in hand.
	subject    subject
	candidates []int32
	forViews   []int32 // rules for transactions whose literal is in the payload
	matches    []Match

	// The rule in hand.
	location Location
	inStream bool
}

// Use makes a program the one that runs, with a scanner for each of its matchers.
func (d *Detector) Use(program *Program, scanners []Scanner) {
	d.inspector.Hits = &d.Hits
	d.prefilter.load(program, scanners)
}

// Run calls report for each inspection, in order, with its matches in the order of their rules.
func (d *Detector) Run(inspections []flow.Inspection, report func(*flow.Inspection, []Match)) error {
	hits, err := d.prefilter.scan(inspections)
	if err != nil {
		return err
	}
	d.inspector.Forget()
	next := slot(0)
	for i := range inspections {
		in := &inspections[i]
		first := next
		next += 1 + slot(len(in.Views))
		count := 0
		for count < len(hits) && hits[count].slot() < next {
			count++
		}
		d.matches = d.matches[:0]
		if !in.Ended && (in.Flow == nil || !in.Flow.Marks.Passed) {
			d.detect(in, first, hits[:count])
		}
		hits = hits[count:]
		report(in, d.matches)
	}
	return nil
}

func (d *Detector) detect(in *flow.Inspection, at slot, hits []hit) {
	d.subject.Inspection, d.subject.tuple = in, in.Tuple()
	program := d.prefilter.program
	d.candidates, d.forViews = d.candidates[:0], d.forViews[:0]
	for ; len(hits) > 0 && hits[0].slot() == at; hits = hits[1:] {
		if index := hits[0].rule(); program.rules[index].Kind == rule.PerTransaction {
			d.forViews = append(d.forViews, index)
		} else {
			d.candidates = append(d.candidates, index)
		}
	}
	d.detectInPacket(program)
	for i := range in.Views {
		d.candidates = append(d.candidates[:0], d.forViews...)
		for at++; len(hits) > 0 && hits[0].slot() == at; hits = hits[1:] {
			d.candidates = append(d.candidates, hits[0].rule())
		}
		d.detectInView(program, &in.Views[i])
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
	slices.Sort(d.candidates)
	for _, index := range slices.Compact(d.candidates) {
		if d.try(index, nil).stage == Matched {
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
	for _, field := range view.Fields[view.Fresh:] {
		if field.Direction == dir {
			d.candidates = append(d.candidates, program.byBuffer[field.Buffer.Index()][dir]...)
		}
	}
	d.candidates = append(d.candidates, program.everyView[dir]...)
	if d.Explanation != nil {
		d.candidates = d.Explanation.appendTo(d.candidates, program)
	}
	slices.Sort(d.candidates)
	*waiting = (*waiting)[:0]
	for _, index := range slices.Compact(d.candidates) {
		r := program.rules[index].Rule
		if len(*fired) > 0 && slices.Contains(*fired, idOf(r)) {
			continue
		}
		v := d.try(index, view)
		if v.stage == Matched {
			d.accept(index, view)
			*fired = append(*fired, idOf(r))
		} else if !v.final && !view.Complete {
			*waiting = append(*waiting, idOf(r))
		}
	}
}

func (d *Detector) try(index int32, view *app.View) verdict {
	e := &d.prefilter.program.rules[index]
	v := d.evaluate(e, view)
	if d.Explanation != nil && d.Explanation.Rule == e.Rule {
		d.Explanation.record(&d.subject, view, v)
	}
	return v
}

func (d *Detector) accept(index int32, view *app.View) {
	e, f := &d.prefilter.program.rules[index], d.subject.Flow
	wholeFlow := e.Kind != rule.PerPacket || d.inStream || e.Protocols != app.AnyProtocol && len(e.Sections) == 0
	if f != nil {
		for i := range e.local.Effects {
			e.local.Effects[i].Apply((*marks)(&f.Marks))
		}
		if e.Action == rule.Pass && wholeFlow && len(e.shared.Conditions)+len(e.Thresholds) == 0 {
			f.Marks.Passed = true
		}
	}
	if !e.Silent || e.Action == rule.Pass || len(e.shared.Effects)+len(e.Tags) > 0 {
		d.matches = append(d.matches, Match{e.Rule, &e.shared, view, d.location, wholeFlow, index})
	}
}
