package rule

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/pcre"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// contentState is what modifiers need to know of the options before them.
type contentState struct {
	step        int   // the last content, or -1
	given       uint8 // which of the four placements it has
	sinceSticky int   // the first step after the last sticky buffer
	onlyAbsent  int   // from 1, the section that must be absent
	decoding    bool  // base64_data is open
}

func (p *parser) lastContent() (*placedStep, error) {
	if p.content.step < 0 {
		return nil, errors.New("there is no content before this modifier")
	}
	return &p.steps[p.content.step], nil
}

func (p *parser) addContent(value string) error {
	value, negated := cutNegation(value)
	quoted, rest, err := cutQuoted(value)
	if err != nil {
		return err
	}
	literal, err := decodeContent(quoted)
	if err != nil {
		return err
	}
	if err := p.add(Step{Kind: Content, Literal: literal, Negated: negated}); err != nil {
		return err
	}
	p.content.step, p.content.given = len(p.steps)-1, 0
	if rest == "" {
		return nil
	}
	if rest[0] != ',' {
		return errors.New("a semicolon is missing after the content")
	}
	return p.inlineModifiers(rest)
}

// inlineModifiers parses Snort 3's, as in content:"a",nocase,depth 4.
func (p *parser) inlineModifiers(list string) (err error) {
	for name, argument := range settings(arguments(list)) {
		switch name {
		case "nocase":
			err = p.noCase()
		case "fast_pattern":
			err = p.fastPattern("")
		case "fast_pattern_offset", "fast_pattern_length": // they only tune a prefilter
			_, err = unsigned(argument, 16)
		case "offset", "depth", "distance", "within":
			err = p.place(name, argument)
		default:
			err = unknownArgument(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decodeContent undoes |hex| and backslashes.
func decodeContent(text string) ([]byte, error) {
	literal := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '|':
			digits, _, closed := strings.Cut(text[i+1:], "|")
			var err error
			literal, err = hex.AppendDecode(literal, []byte(strings.ReplaceAll(digits, " ", "")))
			if err != nil || !closed {
				return nil, errors.New("between two | there must be pairs of hexadecimal digits")
			}
			i += len(digits) + 1
		case '\\':
			i++
			if i == len(text) || strings.IndexByte(`\";:|`, text[i]) < 0 {
				return nil, errors.New(`a backslash escapes only \ " ; : and |`)
			}
			literal = append(literal, text[i])
		case '"':
			return nil, errors.New(`a quote within a content must be written \" or |22|`)
		default:
			literal = append(literal, c)
		}
	}
	if len(literal) == 0 {
		return nil, errors.New("the content is empty")
	}
	return literal, nil
}

func (p *parser) noCase() error {
	step, err := p.lastContent()
	if err == nil {
		step.IgnoreCase, step.Literal = true, transform.AppendLower(step.Literal[:0], step.Literal)
	}
	return err
}

var placements = []string{"offset", "depth", "distance", "within"}

// place applies one of the placements.
func (p *parser) place(name, value string) error {
	step, err := p.lastContent()
	if err != nil {
		return err
	}
	n, err := p.number(value)
	which := slices.Index(placements, name)
	relative, isLength := which >= 2, which%2 == 1
	switch {
	case err != nil:
		return err
	case p.content.given&(1<<which) != 0:
		return fmt.Errorf("the content already has %s", name)
	case relative && step.absolute || !relative && step.Relative:
		return errors.New("one content cannot have both offset or depth, and distance or within")
	case isLength && n.Variable == 0 && int(n.Value) < len(step.Literal):
		return fmt.Errorf("%s is %d, but the content has %d bytes", name, n.Value, len(step.Literal))
	case name == "offset" && n.Value < 0:
		return errors.New("an offset cannot be negative")
	case isLength:
		step.Length = n
	default:
		step.Offset = n
	}
	step.Relative, step.absolute, p.content.given = relative, !relative, p.content.given|1<<which
	return nil
}

func (p *parser) startsWith() error {
	step, err := p.lastContent()
	if err != nil {
		return err
	}
	if p.content.given != 0 {
		return errors.New("startswith does not combine with offset, depth, distance or within")
	}
	const all = 1<<4 - 1
	step.Length, step.absolute, p.content.given = Number{Value: int32(len(step.Literal))}, true, all
	return nil
}

func (p *parser) endsWith() error {
	step, err := p.lastContent()
	if err == nil {
		step.AtEnd = true
	}
	return err
}

func (p *parser) fastPattern(value string) error {
	step, err := p.lastContent()
	if err != nil {
		return err
	}
	p.Literal = Place{Option: step.Option, End: len(step.Literal)}
	if value == "" || strings.EqualFold(value, "only") {
		return nil
	}
	first, second, _ := strings.Cut(value, ",")
	offset, offsetErr := unsigned(first, 16)
	length, lengthErr := unsigned(second, 16)
	if offsetErr != nil || lengthErr != nil || length == 0 || int(offset+length) > len(step.Literal) {
		return errors.New(`fast_pattern takes "only", or an offset and a length within the content`)
	}
	p.Literal.Start, p.Literal.End = int(offset), int(offset+length)
	return nil
}

func (p *parser) addRegex(value string) error { return p.Regex(app.Payload, value) }

// Regex implements app.Rule. A flag may name another buffer, and app.Payload stands for the one that is open.
func (p *parser) Regex(buffer *app.Buffer, value string) error {
	value, negated := cutNegation(value)
	text, names, captures := cutCaptures(unquoted(value))
	end := strings.LastIndexByte(text, '/')
	if end < 1 || text[0] != '/' {
		return errors.New(`a regular expression is written "/pattern/flags"`)
	}
	step := Step{Kind: Regex, Negated: negated}
	flags := pcre.Flags{Captures: captures}
	switches := map[rune]*bool{
		'i': &flags.IgnoreCase, 's': &flags.DotAll, 'm': &flags.Multiline, 'x': &flags.Extended,
		'A': &flags.Anchored, 'E': &flags.DollarAtEnd, 'G': &flags.Ungreedy, 'R': &step.Relative,
	}
	for _, letter := range text[end+1:] {
		if named, ok := regexBuffers[letter]; ok {
			buffer = named
		} else if flag := switches[letter]; flag != nil {
			*flag = true
		} else if letter != 'B' && letter != 'O' { // raw bytes are the default, and bounds are not a rule's to lift
			return fmt.Errorf("the flag %q is not supported", letter)
		}
	}
	var err error
	step.Regex, err = pcre.Compile(text[1:end], flags)
	if err != nil {
		return err
	}
	if captures {
		step.Particulars, p.Captures = new(Particulars), true
		step.Captures, err = parseCaptures(step.Regex, text[1:end], names)
		if err != nil {
			return err
		}
	}
	if buffer == app.Payload {
		return p.add(step)
	}
	return p.addToBuffer(buffer, step)
}

// bufferSize parses bsize and Snort 3's bufferlen.
func (p *parser) bufferSize(value string) error {
	value, relative := strings.CutSuffix(strings.ReplaceAll(value, " ", ""), ",relative")
	size, err := parseComparison(value, 64)
	if err != nil {
		return err
	}
	return p.add(Step{Kind: Size, Size: &size, Relative: relative})
}

func (p *parser) isDataAt(value string) (err error) {
	step, list := Step{Kind: DataAt}, arguments(value)
	list[0], step.Negated = cutNegation(list[0])
	step.Offset, err = p.number(list[0])
	if err != nil {
		return err
	}
	for name := range settings(list[1:]) {
		step.Relative = step.Relative || name == "relative"
		if name != "relative" && name != "rawbytes" {
			return unknownArgument(name)
		}
	}
	return p.add(step)
}

func (p *parser) base64Decode(value string) (err error) {
	if slices.ContainsFunc(p.steps, func(s placedStep) bool { return s.Kind == Base64 }) {
		return errors.New("a rule may decode base64 once")
	}
	step := Step{Kind: Base64}
	for name, argument := range settings(arguments(value)) {
		switch name {
		case "bytes":
			step.Length, err = p.number(argument)
		case "offset":
			step.Offset, err = p.number(argument)
		case "relative":
			step.Relative = true
		default:
			err = unknownArgument(name)
		}
		if err != nil {
			return err
		}
	}
	if last := p.lastMover(); p.sticky == noSection && last != nil {
		p.addTo(last.section, step)
		return nil
	}
	return p.add(step)
}

func (p *parser) base64Data() error {
	at := slices.IndexFunc(p.steps, func(s placedStep) bool { return s.Kind == Base64 })
	if at < 0 {
		return errors.New("there is no base64_decode before base64_data")
	}
	p.sticky, p.content.decoding = p.steps[at].section, true
	return nil
}
