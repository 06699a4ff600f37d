package rule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

const noSection = -1

// A placedStep is a step whose section a later modifier may still change.
type placedStep struct {
	Step
	section  int
	absolute bool // it has depth, offset or startswith
	decoded  bool // it follows base64_data
}

// newSection adds a section. Those that inspect the same bytes are joined in the end.
func (p *parser) newSection(buffer *app.Buffer) (int, error) {
	ways := buffer.Ways
	if p.Paired {
		ways = app.BothWays
	}
	way, err := p.wayOf(buffer)
	if err := cmp.Or(err, p.restrict(proto.Table.ProtocolsOf(buffer), ways, buffer.Name)); err != nil {
		return 0, err
	}
	p.Sections = append(p.Sections, Section{Buffer: cmp.Or(buffer.StandsFor, buffer), Way: way, Option: p.option})
	return len(p.Sections) - 1, nil
}

// sectionFor returns the section of a keyword that names its buffer, and adds it if need be.
func (p *parser) sectionFor(buffer *app.Buffer) (int, error) {
	isMeant := func(s *Section) bool { return s.Buffer == buffer && (p.way == 0 || s.Way == 0 || s.Way == p.way) }
	if p.sticky != noSection && isMeant(&p.Sections[p.sticky]) {
		return p.sticky, nil
	}
	for i := range p.Sections {
		if isMeant(&p.Sections[i]) && p.Sections[i].Transforms == nil {
			return i, nil
		}
	}
	return p.newSection(buffer)
}

func (p *parser) stick(buffer *app.Buffer) (err error) {
	p.content.decoding = false
	p.content.sinceSticky = len(p.steps)
	p.sticky = noSection
	if buffer != app.Payload {
		p.sticky, err = p.newSection(buffer)
	}
	return err
}

func (p *parser) modify(buffer *app.Buffer, value string) error {
	if p.snort3 {
		return p.stickToPart(buffer, value)
	}
	return p.moveContent(buffer)
}

// moveContent puts the last content in a buffer.
func (p *parser) moveContent(buffer *app.Buffer) error {
	step, err := p.lastContent()
	if err == nil {
		step.section, err = p.sectionFor(buffer)
	}
	return err
}

// stickToPart opens a buffer as Snort 3 does, whose keyword may name a part.
func (p *parser) stickToPart(buffer *app.Buffer, value string) error {
	var parts []transform.Transform
	for name, argument := range settings(arguments(value)) {
		part, ok := buffer.Parts[name]
		if !ok || part.TakesName && argument == "" {
			return unknownArgument(name)
		}
		buffer = cmp.Or(part.Of, buffer)
		parts = append(parts, part.Select(unquoted(argument)))
	}
	if err := p.stick(buffer); err != nil {
		return err
	}
	p.Sections[p.sticky].Transforms = parts
	return nil
}

func (p *parser) transform(t transform.Transform) error {
	if p.sticky == noSection || p.content.decoding {
		return errors.New("a transform must follow a sticky buffer")
	}
	if len(p.steps) > p.content.sinceSticky { // the steps so far keep the text that they had
		next := p.Sections[p.sticky]
		next.Transforms, next.Option = slices.Clone(next.Transforms), p.option
		p.Sections = append(p.Sections, next)
		p.sticky, p.content.sinceSticky = len(p.Sections)-1, len(p.steps)
	}
	p.Sections[p.sticky].Transforms = append(p.Sections[p.sticky].Transforms, t)
	return nil
}

func (p *parser) absent(value string) error {
	if p.sticky == noSection || !p.Sections[p.sticky].Buffer.InTransaction() {
		return errors.New("absent must follow a sticky buffer")
	}
	if value != "" && !strings.EqualFold(value, "or_else") {
		return unknownArgument(value)
	}
	p.Sections[p.sticky].IfAbsent, p.content.onlyAbsent = true, p.sticky+1
	if value != "" {
		p.content.onlyAbsent = 0
	}
	return nil
}

// add places a step in the buffer that is open. Without one, a relative step other than a search
// follows the step before it, wherever a modifier has put that.
func (p *parser) add(step Step) (err error) {
	section := p.sticky
	switch follows := step.Relative && step.Kind != Content && step.Kind != Regex && !p.snort3; {
	case section != noSection:
	case follows && p.lastMover() != nil:
		section = p.lastMover().section
	default:
		section, err = p.sectionFor(app.Payload)
	}
	if section+1 == p.content.onlyAbsent {
		return errors.New("an absent buffer has nothing to inspect: write absent:or_else")
	}
	p.addTo(section, step)
	return err
}

// lastMover returns the last step that reads at a place, or nil if there is none since pkt_data.
func (p *parser) lastMover() *placedStep {
	for i := len(p.steps) - 1; i >= p.content.sinceSticky; i-- {
		if !p.steps[i].isOfWhole() {
			return &p.steps[i]
		}
	}
	return nil
}

func (p *parser) addTo(section int, step Step) {
	step.Option = p.option
	p.steps = append(p.steps, placedStep{Step: step, section: section, decoded: p.content.decoding && section == p.sticky})
}

// addToBuffer places a step whose keyword names its buffer.
func (p *parser) addToBuffer(buffer *app.Buffer, step Step) error {
	section, err := p.sectionFor(buffer)
	p.addTo(section, step)
	return err
}

// buildSections gives each section its steps.
func (p *parser) buildSections() error {
	homes := make([]int, len(p.Sections))
	for i := range p.Sections {
		s := &p.Sections[i]
		homes[i] = p.homeOf(i)
		used := slices.ContainsFunc(p.steps, func(step placedStep) bool { return step.section == i })
		if !used && !s.IfAbsent && s.Buffer != app.Payload && !p.snort3 {
			p.option = s.Option
			return fmt.Errorf("nothing inspects %s", s.Buffer)
		}
	}
	steps := make([]Step, 0, len(p.steps))
	for i := range p.Sections {
		first := len(steps)
		for _, decoded := range [...]bool{false, true} { // what reads the encoded bytes goes first
			for _, step := range p.steps {
				if homes[step.section] == i && (step.decoded || step.Kind == Base64) == decoded {
					steps = append(steps, step.Step)
				}
			}
		}
		p.Sections[i].Steps = steps[first:len(steps):len(steps)]
		p.Sections[i].markRetries()
	}
	p.Sections = slices.DeleteFunc(p.Sections, func(s Section) bool { return len(s.Steps) == 0 && !s.IfAbsent })
	return nil
}

// homeOf returns the first section that shares its cursor with the given one. Where a buffer has several
// values, each mention of it may match another.
func (p *parser) homeOf(section int) int {
	isPlain := func(s *Section) bool { return s.Transforms == nil && !s.IfAbsent && s.Pick == Pick{} }
	s := &p.Sections[section]
	for i := range p.Sections[:section] {
		if earlier := &p.Sections[i]; earlier.Buffer == s.Buffer && earlier.Way == s.Way && isPlain(s) && isPlain(earlier) && !s.Buffer.Listed {
			return i
		}
	}
	return section
}
