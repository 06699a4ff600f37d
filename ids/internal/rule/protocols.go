package rule

import (
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// What the table of protocols says of keywords, beyond how they are parsed.
var (
	modifiers       = modifierNames()
	classicKeywords = classicNames()
	regexBuffers    = buffersByFlag()
)

func modifierNames() map[string]bool {
	names := map[string]bool{}
	for _, buffer := range proto.Table.Buffers {
		for _, name := range buffer.Modifiers {
			names[name] = true
		}
	}
	return names
}

func classicNames() map[string]bool {
	names := map[string]bool{}
	for _, protocol := range proto.Table.Protocols {
		for _, k := range protocol.Keywords {
			names[k.Name] = k.Classic
		}
	}
	return names
}

func buffersByFlag() map[rune]*app.Buffer {
	buffers := map[rune]*app.Buffer{}
	for _, buffer := range proto.Table.Buffers {
		for _, flag := range buffer.RegexFlags {
			buffers[flag] = buffer
		}
	}
	return buffers
}

type keywordTable map[string]keyword

// add panics at a name that is taken, since the keyword that had it would be lost without a word.
func (table keywordTable) add(name string, k keyword) {
	if _, taken := table[name]; taken {
		panic("two keywords are named " + name)
	}
	table[name] = k
}

// withProtocols adds the keywords that choose a buffer or transform it, and those of each protocol.
func withProtocols(table keywordTable) keywordTable {
	for _, more := range []keywordTable{packetKeywords, fileKeywords} {
		for name, k := range more {
			table.add(name, k)
		}
	}
	for name, t := range transform.ByKeyword {
		table.add(name, bare(func(p *parser) error { return p.transform(t) }))
	}
	numbers := map[*app.Buffer]*app.Number{}
	for _, protocol := range proto.Table.Protocols {
		for _, number := range protocol.Numbers {
			numbers[&number.Buffer] = number
		}
		for _, k := range protocol.Keywords {
			own := valued(func(p *parser, value string) error { return k.Parse(p, value) })
			if k.Bare {
				own.value = optional
			}
			table.add(k.Name, own)
		}
	}
	for _, buffer := range proto.Table.Buffers {
		named := bare(func(p *parser) error { return p.stick(buffer) })
		if number := numbers[buffer]; number != nil {
			named = valued(func(p *parser, value string) error { return p.Compare(number, value) })
		}
		if !buffer.Hidden {
			table.add(buffer.Name, named)
		}
		for _, name := range buffer.Aliases {
			table.add(name, named)
		}
		for _, name := range buffer.Modifiers {
			table.add(name, keyword{optional, func(p *parser, value string) error { return p.modify(buffer, value) }})
		}
	}
	return table
}

// Content implements app.Rule.
func (p *parser) Content(buffer *app.Buffer, value string) error {
	if err := p.addContent(value); err != nil {
		return err
	}
	return p.moveContent(buffer)
}

// Size implements app.Rule.
func (p *parser) Size(buffer *app.Buffer, comparison string, bits int) error {
	size, err := parseComparison(comparison, bits)
	if err != nil {
		return err
	}
	return p.addToBuffer(buffer, Step{Kind: Size, Size: &size})
}

// OneOf implements app.Rule.
func (p *parser) OneOf(number *app.Number, ranges []app.Range, negated bool) error {
	step := Step{Kind: Integer, Negated: negated}
	for _, r := range ranges {
		step.Values = append(step.Values, between(r.Low, r.High))
	}
	return p.addInteger(number, step)
}

// Where implements app.Rule.
func (p *parser) Where(buffer *app.Buffer, test func(value []byte) bool) error {
	section, err := p.newSection(buffer)
	p.addTo(section, Step{Kind: Custom, Test: test})
	return err
}

// Compare implements app.Rule.
func (p *parser) Compare(number *app.Number, value string) error {
	name, negated := cutNegation(strings.ToLower(unquoted(value)))
	if named, ok := number.Names[name]; ok {
		return p.OneOf(number, []app.Range{{Low: named, High: named}}, negated)
	}
	comparison, err := parseComparison(unquoted(value), number.Bits)
	if err != nil {
		return err
	}
	return p.addInteger(number, Step{Kind: Integer, Values: []Comparison{comparison}})
}

// addInteger gives the step a section of its own, so that each mention of a listed number may mean another value.
func (p *parser) addInteger(number *app.Number, step Step) error {
	section, err := p.newSection(&number.Buffer)
	p.addTo(section, step)
	return err
}

// frame takes a name such as "proto.request.line", or one without its protocol if the header has that.
func (p *parser) frame(value string) error {
	prefix, rest, _ := strings.Cut(value, ".")
	for _, protocol := range proto.Table.Protocols {
		for _, frame := range protocol.Frames {
			isInFull := frame.Name == rest && proto.Table.Named(prefix) == protocol
			if isInFull || frame.Name == value && p.Protocols != app.AnyProtocol && p.Protocols.Has(protocol) {
				return p.stick(frame.Buffer())
			}
		}
	}
	return fmt.Errorf("the frame %q is not supported", value)
}
