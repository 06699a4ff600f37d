package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// An Explanation records how far one rule gets on all traffic, whatever the prefilter says. It serves
// one worker.
type Explanation struct {
	Rule     *rule.Rule
	Outcomes []*Outcome
	Reached  [Matched + 1]uint64 // how many packets got to each stage of the header

	// Of the packets that fit the rule's transport and endpoints:
	Protocols   app.Protocols
	NoHandshake bool // some had TCP payload that is in no stream
}

// An Outcome is one way in which the rule ended, with the first places where it did.
type Outcome struct {
	Stage    Stage
	Option   rule.Option
	Count    uint64
	Examples []Example
}

// An Example is a packet, and the bytes that the rule saw there.
type Example struct {
	Packet uint64 // 0 at the end of a flow
	Tuple  packet.Tuple
	Buffer *app.Buffer
	Data   []byte
}

// observe makes the rule a candidate, or at least notes what its header makes of the packet.
func (x *Explanation) observe(d *Detector) {
	s := &d.subject
	if x.Rule.Kind != rule.PerTransaction {
		d.candidates = append(d.candidates, d.program.byID[idOf(x.Rule)])
	}
	stage := AtTransport
	if s.fitsTransport(x.Rule) {
		stage = AtEndpoints
		if s.fitsEndpoints(x.Rule, &s.tuple) || x.Rule.EitherWay && s.fitsEndpoints(x.Rule, new(s.tuple.Reversed())) {
			stage = min(s.screenHeader(x.Rule), AtTests)
			x.Protocols |= s.Protocol.Only()
			x.NoHandshake = x.NoHandshake || s.tuple.Protocol == packet.TCP && len(s.Payload) > 0 && !s.InStream && !s.Established
		}
	}
	x.Reached[stage]++
}

func (x *Explanation) appendTo(candidates []int32, program *Program) []int32 {
	if x.Rule.Kind == rule.PerTransaction {
		return append(candidates, program.byID[idOf(x.Rule)])
	}
	return candidates
}

func (x *Explanation) record(s *subject, view *app.View, v verdict) {
	const maxExamples, maxData = 3, 120
	if v.stage < AtTests || v.stage == AtTests && v.option == 0 || view != nil && v.stage != Matched && v.stage != OutOfWork && !view.Complete {
		return
	}
	at := slices.IndexFunc(x.Outcomes, func(o *Outcome) bool { return o.Stage == v.stage && o.Option == v.option })
	if at < 0 {
		at, x.Outcomes = len(x.Outcomes), append(x.Outcomes, &Outcome{Stage: v.stage, Option: v.option})
	}
	outcome := x.Outcomes[at]
	outcome.Count++
	if len(outcome.Examples) == maxExamples {
		return
	}
	example := Example{Tuple: s.tuple}
	if s.Packet != nil {
		example.Packet = s.Packet.Number
	}
	if v.stage == AtSteps {
		example.Buffer = BufferOf(x.Rule, v.option)
		data := s.Payload
		if example.Buffer.InTransaction() {
			data = view.Fields.Get(example.Buffer, s.Direction)
		} else if s.Chunk.Data != nil && x.Rule.Scope&rule.Stream != 0 {
			data = s.Chunk.Data[s.Chunk.Fresh:]
		}
		example.Data = slices.Clone(data[:min(len(data), maxData)])
	}
	outcome.Examples = append(outcome.Examples, example)
}

// BufferOf returns the buffer that an option opens or inspects.
func BufferOf(r *rule.Rule, option rule.Option) *app.Buffer {
	for _, section := range r.Sections {
		isAbsence := len(section.Steps) == 0 && section.Option+1 == option
		if section.Option == option || isAbsence || slices.ContainsFunc(section.Steps, func(s rule.Step) bool { return s.Option == option }) {
			return section.Buffer
		}
	}
	return app.Payload
}
