package rule

import (
	"fmt"
	"strconv"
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
	for name, k := range packetKeywords {
		table.add(name, k)
	}
	for name, k := range fileKeywords {
		table.add(name, directed(k))
	}
	table.add("filestore", keyword{optional, (*parser).fileStore}) // whose directions are those of the files to store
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
			table.add(k.Name, directed(own))
		}
	}
	for _, buffer := range proto.Table.Buffers {
		named := bare(func(p *parser) error { return p.stick(buffer) })
		if number := numbers[buffer]; number != nil {
			named = valued(func(p *parser, value string) error { return p.Compare(number, value) })
		}
		if !buffer.Hidden {
			table.add(buffer.Name, directed(named))
		}
		for _, name := range buffer.Aliases {
			table.add(name, directed(named))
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
	value, index, _ := strings.Cut(strings.ToLower(unquoted(value)), ",")
	pick, err := parsePick(strings.TrimSpace(index))
	if err != nil {
		return err
	}
	comparison, err := parseNamed(number, strings.TrimSpace(value))
	if err != nil {
		return err
	}
	if err := p.addInteger(number, Step{Kind: Integer, Values: []Comparison{comparison}}); err != nil {
		return err
	}
	p.Sections[len(p.Sections)-1].Pick = pick
	return nil
}

// parseNamed parses a comparison that may have a name for its value.
func parseNamed(number *app.Number, text string) (Comparison, error) {
	name := strings.TrimLeft(text, "!=<> ")
	if value, ok := number.Names[name]; ok {
		text = strings.TrimSuffix(text, name) + strconv.FormatUint(value, 10)
	}
	return parseComparison(text, number.Bits)
}

func parsePick(index string) (Pick, error) {
	if index == "" || index == "any" || index == "all" {
		return Pick{All: index == "all"}, nil
	}
	place, err := signed(index)
	if err != nil {
		return Pick{}, fmt.Errorf("%q is not any, all or an index", index)
	}
	if place >= 0 {
		place++
	}
	return Pick{Place: place}, nil
}

// addInteger gives the step a section of its own, so that each mention of a listed number may mean another value.
func (p *parser) addInteger(number *app.Number, step Step) error {
	section, err := p.newSection(&number.Buffer)
	p.addTo(section, step)
	return err
}
