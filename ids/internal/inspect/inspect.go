// Package inspect runs the payload keywords of a rule on the bytes of a buffer.
//
// The steps of a section share a cursor. When one fails, the search before it is resumed at its next
// match, if that could help; all of that is paid for from one allowance.
package inspect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/pcre"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// A Spot is where a step matched.
type Spot struct {
	Data       []byte // the buffer as the step saw it; valid until the next Run
	Start, End int
	Decoded    bool // from base64
}

// An Inspector is the working memory of one goroutine.
type Inspector struct {
	Hits       *limit.Hits
	MaxRetries int // on one buffer

	// Work is what the rule in hand may still take. Once it is negative, nothing passes.
	Work          limit.Work
	GaveUpInRegex bool
	LittleEndian  bool // the sender has declared that of the buffer in hand

	// Key is the option whose match is wanted in Spot. Without it, the first search's is.
	Key    rule.Option
	Spot   Spot
	Keyed  bool        // Spot is that of Key
	Failed rule.Option // the furthest that did not pass

	Captured []rule.Captured // by the sections that have passed, until the caller empties it
	Deferred []byte          // what the last Run is yet to have looked up in a set that rules change; valid until the next

	retries   int
	variables [rule.MaxVariables + 1]uint64 // shared by the sections of a rule
	scratch   [2][]byte
	decoded   []byte
	machine   pcre.Machine
}

// What the steps cost, beyond their searches.
const (
	stepCost      = 12
	numberCost    = 40
	transformCost = 4 // for each byte
)

// An outcome is the result of a run of steps.
type outcome uint8

const (
	failed   outcome = iota
	hopeless         // whatever the steps before them do
	passed
)

// Run reports whether data passes a section.
func (in *Inspector) Run(section *rule.Section, data []byte) bool {
	in.retries = 0
	in.Failed = 0
	in.Spot = Spot{}
	in.Keyed = false
	in.Deferred = nil
	for i := range section.Transforms {
		t := &section.Transforms[i]
		if !in.pay(transformCost * limit.Work(len(data))) {
			return false
		}
		if in.scratch[0] == nil {
			in.scratch[0] = []byte{}
		}
		if t.Paid != nil {
			data = t.Paid(in.scratch[0][:0], data, &in.Work)
		} else {
			data = t.Append(in.scratch[0][:0], data)
		}
		if data == nil {
			in.Failed = section.Option
			return false
		}
		in.scratch = [2][]byte{in.scratch[1], data}
	}
	captured := len(in.Captured)
	if in.run(section.Steps, data, 0) != passed {
		in.Captured = in.Captured[:captured]
		return false
	}
	if spot := &in.Spot; spot.End > 0 && !spot.Decoded && len(section.Transforms) == 1 && section.Transforms[0].Keeps == transform.AfterTheDot {
		*spot = Spot{Data: spot.Data[1:], Start: max(spot.Start-1, 0), End: spot.End - 1} // that dot was never sent
	}
	return true
}

// pay reports whether there is work left for something. If not, the rule gives up.
func (in *Inspector) pay(cost limit.Work) bool {
	if !in.Work.Spend(cost) {
		in.Work = min(in.Work, -1)
	}
	return in.Work >= 0
}

func (in *Inspector) run(steps []rule.Step, data []byte, cursor int) outcome {
	for i := range steps {
		var ok bool
		step, from := &steps[i], 0
		if step.Relative {
			from = cursor
		}
		if !in.pay(stepCost) {
			return hopeless
		}
		switch step.Kind {
		case rule.Content, rule.Regex:
			if !step.Negated {
				return in.search(step, steps[i+1:], data, from)
			}
			start, _ := in.find(step, data, from, 0)
			ok = start == notFound
		case rule.Size:
			ok = step.Size.Holds(uint64(len(data) - from))
		case rule.Integer:
			ok = passesAny(step.Values, app.NumberIn(data)) != step.Negated
		case rule.Custom:
			ok = in.pay(transformCost*limit.Work(len(data))) && step.Test(data)
		case rule.DataAt:
			// Suricata counts a relative position from 1, and an absolute one from 0.
			at := from + in.value(step.Offset)
			ok = (at < len(data) || step.Relative && at == len(data)) != step.Negated
		case rule.Base64:
			data, cursor = in.decodeBase64(in.window(step, data, from)), 0
			ok = len(data) > 0
			in.Work -= transformCost * limit.Work(len(data))
		case rule.Entropy, rule.ASN1, rule.Element, rule.InSet:
			cursor, ok = in.testParticulars(step, data, from, cursor)
		default:
			in.Work -= numberCost
			cursor, ok = in.read(step, data, from, cursor)
		}
		if !ok {
			in.Failed = max(in.Failed, step.Option)
			return failed
		}
	}
	return passed
}

func passesAny(comparisons []rule.Comparison, value uint64) bool {
	return slices.ContainsFunc(comparisons, func(c rule.Comparison) bool { return c.Holds(value) })
}

// search tries the remaining steps after each match of a content or a regular expression.
func (in *Inspector) search(step *rule.Step, rest []rule.Step, data []byte, from int) outcome {
	for resume := 0; ; {
		start, end := in.find(step, data, from, resume)
		if start < 0 {
			in.Failed = max(in.Failed, step.Option)
			if !step.Relative || start == gaveUp {
				return hopeless
			}
			return failed
		}
		captured := len(in.Captured)
		if step.Particulars != nil {
			in.capture(step.Captures, data[from:])
		}
		switch result := in.run(rest, data, end); {
		case result == passed:
			in.note(step, Spot{data, start, end, len(in.decoded) > 0 && len(data) > 0 && &data[0] == &in.decoded[0]})
			return passed
		case result == hopeless || !step.Retry:
			return hopeless
		}
		in.Captured = in.Captured[:captured]
		in.retries++
		if in.retries >= in.MaxRetries {
			in.Hits[limit.RuleSteps]++
			return hopeless
		}
		in.Work -= stepCost
		resume = start + 1
	}
}

// note is called for the searches of a section that has passed, last first.
func (in *Inspector) note(step *rule.Step, spot Spot) {
	if !in.Keyed {
		in.Spot, in.Keyed = spot, step.Option == in.Key
	}
}

func (in *Inspector) value(n rule.Number) int {
	const beyondAnyBuffer = 1 << 30
	if n.Variable != 0 {
		return int(min(in.variables[n.Variable], beyondAnyBuffer))
	}
	return int(n.Value)
}

// bounds returns the part of a buffer that a step's offset and length select. It may be inverted.
func (in *Inspector) bounds(step *rule.Step, size, from int) (start, end int) {
	start, end = from+in.value(step.Offset), size
	if step.Length != (rule.Number{}) {
		end = min(start+in.value(step.Length), size)
	}
	return max(start, 0), end
}

func (in *Inspector) window(step *rule.Step, data []byte, from int) []byte {
	start, end := in.bounds(step, len(data), from)
	if start > end {
		return nil
	}
	return data[start:end]
}

// What find returns in place of a start.
const (
	notFound = -1
	gaveUp   = -2
)

// find returns the first match of a step that starts at resume or later.
func (in *Inspector) find(step *rule.Step, data []byte, from, resume int) (start, end int) {
	if step.Kind == rule.Regex {
		return in.findRegex(step.Regex, data, from, resume)
	}
	start, end = in.bounds(step, len(data), from)
	start = max(start, resume)
	if step.AtEnd {
		start = max(start, len(data)-len(step.Literal))
	}
	if end-start < len(step.Literal) {
		return notFound, 0
	}
	at := index(data[start:end], step.Literal, step.IgnoreCase, &in.Work)
	if at < 0 {
		return at, 0
	}
	return start + at, start + at + len(step.Literal)
}

func (in *Inspector) findRegex(re *pcre.Regex, data []byte, from, resume int) (start, end int) {
	start, end, err := in.machine.Find(re, data[from:], max(resume-from, 0), &in.Work)
	switch {
	case err != nil:
		in.GaveUpInRegex = true
		return gaveUp, 0
	case start < 0:
		return notFound, 0
	}
	return from + start, from + end
}
