package rule

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

const neverFires = "the rule can never fire: "

// Doubts returns a warning for each part of a rule that loads and is unlikely to do what its author meant.
func (r *Rule) Doubts() (doubts []*Fault) {
	warn := func(o Option, message string) {
		doubts = append(doubts, r.FaultAt(o, message))
	}
	for i := range r.Sections {
		if option, why := r.deadStep(&r.Sections[i]); why != "" {
			warn(option, neverFires+why)
		}
	}
	for i, t := range r.Tests {
		if at := slices.IndexFunc(r.Tests[:i], t.contradicts); at >= 0 {
			warn(t.Option, neverFires+"this contradicts "+r.Spelling(r.Tests[at].Option))
		}
	}
	for i, c := range r.Conditions {
		if at := slices.IndexFunc(r.Conditions[:i], c.contradicts); at >= 0 {
			warn(c.Option, neverFires+"this contradicts "+r.Spelling(r.Conditions[at].Option))
		}
	}
	for _, use := range r.Sets {
		for _, option := range use.ignored {
			warn(use.Option, fmt.Sprintf("%q is not an option of a dataset, and is ignored", option))
		}
		if use.Operator == IsSet && use.Set != nil && use.Set.Len() == 0 && !use.Set.Changes {
			warn(use.Option, neverFires+"the set "+use.Name+" is empty, and no rule that is loaded adds to it")
		}
	}
	if at, name := findOddSpace(r.Text); at.End > 0 {
		message := "this is " + name + ", as text from a web page has: in a content it matches no plain space"
		doubts = append(doubts, &Fault{Source: r.Source, Extent: at, Message: message})
	}
	return doubts
}

// deadStep finds a content that no value of its buffer can hold.
func (r *Rule) deadStep(s *Section) (_ Option, why string) {
	if s.IfAbsent {
		return 0, ""
	}
	room, limiter := r.longest(s)
	cursor := 0 // its least value
	for i := range s.Steps {
		step := &s.Steps[i]
		switch {
		case step.Kind == Base64:
			return 0, ""
		case step.Kind != Content && step.MovesCursor():
			cursor = 0
		}
		if step.Kind != Content || step.Negated {
			continue
		}
		if !step.Relative || step.Offset.Variable != 0 {
			cursor = 0
		}
		cursor = max(cursor+int(step.Offset.Value), 0) + len(step.Literal)
		switch {
		case uint64(cursor) > room:
			return step.Option, fmt.Sprintf("this content needs %d bytes, and %s allows %d", cursor, r.Spelling(limiter), room)
		case s.isLowerCase() && !bytes.Equal(step.Literal, transform.AppendLower(nil, step.Literal)):
			return step.Option, fmt.Sprintf("%s is in lower case here, and this content has capitals", s.Buffer)
		case slices.ContainsFunc(s.Steps, step.isBannedBy):
			return step.Option, "another content forbids what this one asks for"
		}
	}
	return 0, ""
}

// longest returns how many bytes a section's buffer may have, and the option that says so.
func (r *Rule) longest(s *Section) (size uint64, limiter Option) {
	size = ^uint64(0)
	for _, t := range r.Tests {
		if t.Field == PayloadSize && s.Buffer == app.Payload && t.IsRange() && t.High < size {
			size, limiter = t.High, t.Option
		}
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		if step.Kind == Base64 {
			break
		}
		if step.Kind == Size && !step.Relative && step.Size.IsRange() && step.Size.High < size {
			size, limiter = step.Size.High, step.Option
		}
	}
	return size, limiter
}

func (s *Section) isLowerCase() bool {
	isLower := s.Buffer.Lower
	for _, t := range s.Transforms {
		isLower = t.Lowers || isLower && t.Keeps == transform.AfterTheDot
	}
	return isLower
}

func (s *Step) isBannedBy(ban Step) bool {
	isEverywhere := !ban.Relative && !ban.AtEnd && ban.Offset == Number{} && ban.Length == Number{}
	return ban.Kind == Content && ban.Negated && isEverywhere && (ban.IgnoreCase || !s.IgnoreCase) && bytes.Contains(s.Literal, ban.Literal)
}

func (t Test) contradicts(other Test) bool {
	isSame := t.Field == other.Field && t.Argument == other.Argument && t.Ways == other.Ways && t.Mask == other.Mask && !t.Either && !other.Either
	switch {
	case !isSame || t.Negated && other.Negated:
		return false
	case t.Negated:
		return t.Low <= other.Low && other.High <= t.High
	case other.Negated:
		return other.contradicts(t)
	}
	return t.High < other.Low || other.High < t.Low
}

func (c Condition) contradicts(other Condition) bool {
	areOpposite := c.Operator == IsSet && other.Operator == IsNotSet || c.Operator == IsNotSet && other.Operator == IsSet
	return areOpposite && len(c.Variables) == 1 && slices.Equal(c.Variables, other.Variables)
}

// oddSpaces look like spaces, or like nothing.
var oddSpaces = []struct{ text, name string }{
	{"\u00a0", "a no-break space (U+00A0)"},
	{"\u202f", "a narrow no-break space (U+202F)"},
	{"\u2007", "a no-break space (U+2007)"},
	{"\u200b", "a zero-width space (U+200B)"},
	{"\u3000", "an ideographic space (U+3000)"},
}

func findOddSpace(text string) (_ Extent, name string) {
	for _, space := range oddSpaces {
		if at := strings.Index(text, space.text); at >= 0 {
			return Extent{at, at + len(space.text)}, space.name
		}
	}
	if at := strings.IndexByte(text, 0xa0); at >= 0 && !utf8.ValidString(text) {
		return Extent{at, at + 1}, "a no-break space (0xA0)"
	}
	return Extent{}, ""
}

// blameOddSpace puts the fault of a rule on such a space, if it has one outside its quotes.
func blameOddSpace(fault *Fault) {
	offset := 0
	for i, part := range strings.Split(fault.Text, `"`) {
		if at, name := findOddSpace(part); at.End > 0 && i%2 == 0 {
			fault.Extent = Extent{offset + at.Start, offset + at.End}
			fault.Message = "this is " + name + ", as text from a web page has: replace each with a plain space"
			return
		}
		offset += len(part) + len(`"`)
	}
}
