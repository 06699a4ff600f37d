package detect

import (
	"math"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

const unbounded = math.MaxInt32

// A literal is bytes that a buffer must hold, within a window, for a rule to match.
type literal struct {
	text       string
	ignoreCase bool
	start, end int32
}

// A choice is a literal that could stand for its rule in the prefilter.
type choice struct {
	literal
	buffer *app.Buffer
	option rule.Option
	rarity int // roughly, in bits
}

// isInHead reports whether the literal must lie near the start of a long buffer.
func (c *choice) isInHead() bool { return c.buffer.Long && c.end <= headSize }

// Rarities.
const (
	weak   = 12 // below this, a search that is not tied to a place hits all the time
	plenty = 90 // beyond this, more makes no difference
)

// bestLiteral returns the literal that is least likely to be met. The author's choice stands unless it
// is weak, since authors know which strings are common.
func bestLiteral(r *rule.Rule) (best choice, ok bool) {
	for i := range r.Sections {
		section := &r.Sections[i]
		// A body comes too late to call for a look at the raw bytes before it.
		if section.IfAbsent || section.Way == app.Replies || section.Buffer.InTransaction() && section.Buffer.Long && rawSection(r) != nil {
			continue
		}
		w := window{size: sizeLimit(r, section)}
		for j := range section.Steps {
			step := &section.Steps[j]
			if step.Kind == rule.Base64 {
				break
			}
			w.advance(step)
			if step.Kind != rule.Content || step.Negated {
				continue
			}
			if c, usable := newChoice(r, section, step, w); usable && (!ok || c.rarity > best.rarity) {
				best, ok = c, true
			}
		}
	}
	return best, ok
}

func newChoice(r *rule.Rule, section *rule.Section, step *rule.Step, w window) (c choice, usable bool) {
	text := step.Literal
	isChosen := step.Option == r.Literal.Option
	if isChosen {
		text = text[r.Literal.Start:r.Literal.End]
	}
	c = choice{literal{string(text), step.IgnoreCase, int32(w.start), int32(w.end)}, section.Buffer, step.Option, 0}
	for _, t := range slices.Backward(section.Transforms) {
		c.start, c.end = 0, unbounded
		switch t.Keeps {
		case transform.Nothing:
			return c, false
		case transform.AnyCase:
			c.text, c.ignoreCase = string(transform.AppendLower(nil, []byte(c.text))), true
		case transform.AfterTheDot:
			c.text = strings.TrimPrefix(c.text, ".")
		case transform.EachLine:
			c.text = slices.MaxFunc(strings.SplitAfter(c.text, "\n"), func(a, b string) int { return rarity(a) - rarity(b) })
		case transform.Substring:
		}
	}
	c.rarity = min(rarity(c.text), plenty)
	switch {
	case isChosen && c.rarity >= weak:
		c.rarity += plenty
	case c.buffer.Common:
		c.rarity /= 4
	case c.isInHead() && len(c.text) > 1:
		c.rarity += 10
	}
	return c, c.text != ""
}

// rarity counts little for the bytes that fill text and binary data, and for repeats.
func rarity(text string) (bits int) {
	var seen [256]bool
	fillers := 0
	for _, b := range []byte(text) {
		switch {
		case b == 0 || b == '\r' || b == '\n' || b == ' ' || b == 0xff:
			fillers++
			if fillers <= 8 {
				bits++
			}
		case seen[b]:
			bits += 3
		case b-'a' < 26 || b-'0' < 10 || b < 8:
			bits += 4
		default:
			bits += 6
		}
		seen[b] = true
	}
	return bits
}

// A window bounds where the last step can have matched.
type window struct {
	size       int // the buffer's, at most
	start, end int
	cursor     [2]int // its least and its greatest value
}

func (w *window) advance(step *rule.Step) {
	if !step.MovesCursor() {
		return
	}
	var from [2]int
	if step.Relative {
		from = w.cursor
	}
	w.start, w.end = 0, w.size
	if step.Kind != rule.Content || step.Offset.Variable != 0 {
		w.cursor = [2]int{0, w.size}
		return
	}
	w.start = min(max(from[0]+int(step.Offset.Value), 0), w.size)
	if step.Length.Value > 0 && from[1] < unbounded {
		w.end = min(max(from[1]+int(step.Offset.Value)+int(step.Length.Value), 0), w.size)
	}
	w.cursor = [2]int{w.start + len(step.Literal), w.end}
}

// sizeLimit returns how long a section's buffer can be, by its own steps and by dsize.
func sizeLimit(r *rule.Rule, section *rule.Section) int {
	size := uint64(unbounded)
	limitBy := func(c *rule.Comparison) {
		if c.IsRange() {
			size = min(size, c.High)
		}
	}
	for i := range r.Tests {
		if r.Tests[i].Field == rule.PayloadSize && section.Buffer == app.Payload && r.Scope == rule.Packets {
			limitBy(&r.Tests[i].Comparison)
		}
	}
	for i := range section.Steps {
		if step := &section.Steps[i]; step.Kind == rule.Base64 {
			break
		} else if step.Kind == rule.Size && !step.Relative {
			limitBy(step.Size)
		}
	}
	return int(size)
}

// Advice returns a warning for a rule that must be tried on far more traffic than its payload
// keywords suggest, or "".
func Advice(r *rule.Rule) string {
	searches := func(s rule.Section) bool {
		return !s.Buffer.Hidden && slices.ContainsFunc(s.Steps, func(step rule.Step) bool {
			return step.Kind == rule.Regex || step.Kind == rule.Content
		})
	}
	if _, ok := bestLiteral(r); ok || !slices.ContainsFunc(r.Sections, searches) {
		return ""
	}
	return "no usable fast pattern: the rule is tried on all traffic that fits its header; give it a content that must be there"
}
