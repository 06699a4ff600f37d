package rule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A Class is an entry of classification.config.
type Class struct {
	Description string
	Priority    int
}

// A Parser parses the rules of one file, on one goroutine.
type Parser struct {
	Variables *Variables
	Classes   map[string]Class
	Lists     Lists
	Dialect   func() Dialect // of the file, for a rule that leaves its own in doubt

	current parser
	options []option
	steps   []placedStep
	headers map[string]parsedHeader // most rules share a few
}

type parsedHeader struct {
	Header
	action        Action
	scope         Scope
	excludesHosts bool
}

// A parser is the state within one rule.
type parser struct {
	*Rule
	variables *Variables
	lists     Lists
	snort3    bool
	option    Option   // the one in hand
	keyword   string   // its name
	way       app.Ways // the direction that it names, if any

	steps               []placedStep
	sticky              int // the section that a sticky buffer has opened, or noSection
	content             contentState
	extracted           []string // the names of its variables
	needsPacket         bool
	excludesHosts       bool
	usesTransactionBits bool
	hasSID              bool
	asksForAlert        bool // which only a pass rule needs to
}

// Parse parses one rule.
func (ps *Parser) Parse(source Source) (*Rule, *Fault) {
	r, fault := ps.parse(source)
	if fault != nil {
		blameOddSpace(fault)
	}
	return r, fault
}

func (ps *Parser) parse(source Source) (*Rule, *Fault) {
	refuse := func(at Extent, err error) (*Rule, *Fault) {
		_, ofVariable := errors.AsType[variableError](err)
		_, isUnmet := errors.AsType[unmetError](err)
		return nil, &Fault{source, at, err.Error(), ofVariable, isUnmet}
	}
	if len(source.Text) > maxRuleSize {
		return refuse(Extent{0, 1}, fmt.Errorf("a rule may have %d bytes", maxRuleSize))
	}
	options, err := splitOptions(ps.options[:0], source.Text)
	ps.options = options
	if err != nil {
		return refuse(options[len(options)-1].Extent, err)
	}
	for i := range options {
		if o := &options[i]; o.name == "requires" {
			if err := checkRequirements(o.value); err != nil {
				return refuse(o.Extent, err)
			}
		}
	}
	r := &Rule{Source: source, Ways: app.BothWays}
	r.GID, r.Protocols = 1, app.AnyProtocol
	p := &ps.current
	*p = parser{Rule: r, variables: ps.Variables, lists: ps.Lists, steps: ps.steps[:0], sticky: noSection, snort3: ps.dialectOf(options) == Snort3}
	p.content.step = -1

	if culprit, err := ps.header(p, options[0].value); err != nil {
		at := max(strings.LastIndex(options[0].value, culprit), 0)
		return refuse(Extent{at, at + len(culprit)}, err)
	}
	for i, o := range options[1:] {
		p.option = Option(i + 1)
		if err := p.apply(o); err != nil {
			return refuse(o.Extent, err)
		}
	}
	ps.steps, p.option = p.steps, 0
	if err := p.finish(); err != nil {
		return refuse(options[p.option].Extent, err)
	}
	const defaultPriority = 3
	class := ps.Classes[strings.ToLower(r.Class)]
	r.Category, r.Priority = class.Description, cmp.Or(r.Priority, class.Priority, defaultPriority)
	return r, nil
}

func (ps *Parser) header(p *parser, text string) (culprit string, err error) {
	if known, ok := ps.headers[text]; ok {
		p.Header, p.Action, p.Scope, p.excludesHosts = known.Header, known.action, known.scope, known.excludesHosts
		return "", nil
	}
	if ps.headers == nil {
		ps.headers = map[string]parsedHeader{}
	}
	culprit, err = p.header(text)
	if err == nil && p.Progress == nil { // a hook sets more than is kept
		ps.headers[text] = parsedHeader{p.Header, p.Action, p.Scope, p.excludesHosts}
	}
	return culprit, err
}

func (ps *Parser) dialectOf(options []option) Dialect {
	dialect := dialectOf(options)
	matters := func(o option) bool { return modifiers[o.name] }
	if dialect == Undecided && slices.ContainsFunc(options, matters) {
		return ps.Dialect()
	}
	return dialect
}

func (p *parser) apply(o option) error {
	p.keyword = o.name
	if k, ok := keywords[o.name]; ok {
		return k.run(p, o.value)
	}
	if word, rest := firstWord(o.name); rest != "" && keywords[word].parse != nil {
		return fmt.Errorf("a colon or a semicolon is missing after %s", word)
	}
	if why := leftOut[o.name]; why != "" {
		return fmt.Errorf("the keyword %q is not supported: %s", o.name, why)
	}
	return fmt.Errorf("the keyword %q is not supported", o.name)
}

// finish checks the rule as a whole. On an error, p.option is at fault.
func (p *parser) finish() error {
	if !p.hasSID {
		return errors.New("the rule has no sid")
	}
	p.Scope = p.scope()
	p.Silent = p.Silent || p.Action == Configure || p.Action == Pass && !p.asksForAlert
	if err := p.buildSections(); err != nil {
		return err
	}
	if err := p.checkTransactionBits(); err != nil {
		return err
	}
	if err := p.checkFrame(); err != nil {
		return err
	}
	if err := p.checkPaired(); err != nil {
		return err
	}
	p.Kind = p.kind()
	if p.Kind == PerTransaction && p.Transport != AnyTransport && p.Transport != packet.TCP && p.Transport != packet.UDP {
		return errors.New("this protocol carries no application buffers")
	}
	return nil
}

func (p *parser) kind() Kind {
	testsProtocol := func(t Test) bool { return t.Field == AppProtocol }
	mayChange := func(t Test) bool { return t.Field != IPVersion }
	mayChangeLater := func(t Test) bool {
		isAnyFlow := t.Field == Established && t.Low != t.High
		return mayChange(t) && !testsProtocol(t) && !isAnyFlow
	}
	switch {
	case slices.ContainsFunc(p.Sections, func(s Section) bool { return s.Buffer.InTransaction() }) || len(p.Progress) > 0:
		return PerTransaction
	case p.Unlogs || p.usesTransactionBits:
		return PerTransaction
	case len(p.TextTests) > 0 || p.actsOnGroup():
		return PerPacket
	case p.Hook != 0 || len(p.Sections) > 0 || len(p.Conditions) > 0 || p.Protocols != app.AnyProtocol || p.Services != 0:
		return PerPacket
	case slices.ContainsFunc(p.Tests, testsProtocol) && !slices.ContainsFunc(p.Tests, mayChangeLater):
		return PerRecognition
	case slices.ContainsFunc(p.Tests, mayChange) || p.countsInFlow():
		return PerPacket
	case p.excludesHosts:
		return PerPacketOfFlow
	}
	return PerFlow
}

// countsInFlow reports whether the rule does more to its flow than set bits.
func (p *parser) countsInFlow() bool {
	return slices.ContainsFunc(p.Effects, func(e Effect) bool { return e.Owner == ByFlow && e.Operator != Assign })
}

// scope decides as Suricata does: payload is looked for in the stream, and if it is tied to a place,
// in each packet as well.
func (p *parser) scope() Scope {
	if p.needsPacket {
		return p.Scope | Packets
	}
	if p.Scope != 0 {
		return p.Scope
	}
	placed := func(s placedStep) bool {
		return s.absolute && !s.decoded && p.Sections[s.section].Buffer == app.Payload
	}
	if slices.ContainsFunc(p.steps, placed) || slices.ContainsFunc(p.Tests, func(t Test) bool { return t.Field == StreamSize }) {
		return Stream | Packets
	}
	return Stream
}

// restrict narrows the traffic that the rule applies to.
func (p *parser) restrict(protocols app.Protocols, ways app.Ways, what string) error {
	p.Protocols &= protocols
	if p.Protocols == 0 {
		return fmt.Errorf("%s belongs to another protocol than the rest of the rule", what)
	}
	p.Ways &= ways
	if p.Ways == 0 {
		return fmt.Errorf("%s belongs to the other direction than the rest of the rule", what)
	}
	return nil
}
