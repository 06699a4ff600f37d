package rule

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

var (
	bitOperators = map[string]Operator{"set": Assign, "unset": Unset, "toggle": Toggle, "isset": IsSet, "isnotset": IsNotSet}
	errNoName    = errors.New("the variable needs a name")
)

// addBit adds a condition or an effect on one bit.
func (p *parser) addBit(operator Operator, owner Side, lifetime time.Duration, names ...string) error {
	var variables []Variable
	for _, name := range names {
		name = strings.TrimSpace(name)
		if name == "" {
			return errNoName
		}
		variables = append(variables, Variable{BitVariable.Named(name), owner})
	}
	switch {
	case operator == IsSet || operator == IsNotSet:
		p.Conditions = append(p.Conditions, Condition{Variables: variables, Operator: operator, Option: p.option})
	case len(variables) > 1:
		return errors.New("only a test can have alternatives")
	default:
		p.Effects = append(p.Effects, Effect{variables[0], operator, Operand{Value: 1}, lifetime})
	}
	return nil
}

func (p *parser) flowbits(value string) error {
	command, rest, _ := strings.Cut(value, ",")
	bits, group, _ := strings.Cut(rest, ",")
	command, bits, group = strings.ToLower(strings.TrimSpace(command)), strings.TrimSpace(bits), strings.TrimSpace(group)
	operator := bitOperators[command]
	if command == "setx" && group != "" {
		operator = Assign
	}
	switch {
	case command == "noalert" && bits == "":
		p.Silent = true
		return nil
	case operator == 0 && command != "reset":
		return unknownArgument(command)
	case p.addGrouped(command, bits, group):
		return nil
	}
	for all := range strings.SplitSeq(bits, "&") {
		if err := p.addBit(operator, ByFlow, 0, strings.Split(all, "|")...); err != nil {
			return err
		}
	}
	return nil
}

var hostOwners = map[string]Side{"ip_src": BySource, "src": BySource, "ip_dst": ByDestination, "dst": ByDestination, "ip_pair": ByPair, "tx": ByTransaction}

// xbits also parses hostbits, which has no word before its side.
func (p *parser) xbits(value string) (err error) {
	list := arguments(value)
	command := strings.ToLower(list[0])
	switch {
	case command == "noalert" && len(list) == 1:
		p.Silent = true
		return nil
	case bitOperators[command] == 0:
		return unknownArgument(list[0])
	case len(list) == 1:
		return errNoName
	}
	owner, seconds := BySource, uint32(30)
	for i := range list[2:] { // "expire: 10" is met too
		list[2+i] = strings.Replace(list[2+i], ":", " ", 1)
	}
	for name, argument := range settings(list[2:]) {
		if name == "expire" {
			seconds, err = unsigned32(argument)
		} else {
			owner = hostOwners[strings.TrimPrefix(name+strings.ToLower(argument), "track")]
		}
		if owner == NoSide {
			err = unknownArgument(strings.TrimSpace(name + " " + argument))
		}
		if err != nil {
			return err
		}
	}
	p.usesTransactionBits = p.usesTransactionBits || owner == ByTransaction
	return p.addBit(bitOperators[command], owner, time.Duration(seconds)*time.Second, list[1])
}

// checkTransactionBits refuses what would be known only after the transaction has been inspected.
func (p *parser) checkTransactionBits() error {
	sets := slices.ContainsFunc(p.Effects, func(e Effect) bool { return e.Owner == ByTransaction })
	if (sets || p.Unlogs) && slices.ContainsFunc(p.Conditions, func(c Condition) bool { return c.Variables[0].IsOfHosts() }) {
		return errors.New("what a rule does to a transaction cannot depend on the xbits of hosts")
	}
	return nil
}

// config takes the one setting that needs no inline mode.
func (p *parser) config(value string) error {
	given := maps.Collect(settings(arguments(strings.ToLower(value))))
	if !maps.Equal(given, map[string]string{"logging": "disable", "type": "tx", "scope": "tx"}) {
		return errors.New(`config takes "logging disable, type tx, scope tx": every flow is tracked`)
	}
	p.Unlogs = true
	return nil
}

func (p *parser) flowint(value string) error {
	list := arguments(value)
	if len(list) < 2 || len(list) > 3 || list[0] == "" {
		return errors.New("flowint takes a name, an operator and, for most operators, a value")
	}
	variable, symbol := Variable{NumberVariable.Named(list[0]), ByFlow}, strings.ToLower(list[1])
	condition := Condition{Variables: []Variable{variable}, Option: p.option}
	if len(list) == 2 {
		condition.Operator = map[string]Operator{"isset": IsSet, "notset": IsNotSet, "isnotset": IsNotSet}[symbol]
		if condition.Operator == 0 {
			return fmt.Errorf("%q is not isset or notset, and has no value", list[1])
		}
		p.Conditions = append(p.Conditions, condition)
		return nil
	}
	var err error
	condition.Operand.Value, err = unsigned32(list[2])
	if err != nil {
		if list[2] == "" || list[2][0] <= '9' {
			return err
		}
		condition.Operand.Name = NumberVariable.Named(list[2])
	}
	if operator := map[string]Operator{"=": Assign, "+": Add, "-": Subtract}[symbol]; operator != 0 {
		p.Effects = append(p.Effects, Effect{Variable: variable, Operator: operator, Operand: condition.Operand})
		return nil
	}
	condition.Operator = comparisons[symbol]
	if condition.Operator == 0 {
		return fmt.Errorf("%q is not an operator", list[1])
	}
	p.Conditions = append(p.Conditions, condition)
	return nil
}

// tag parses "session,5,packets" and Snort 3's "session,packets 5".
func (p *parser) tag(value string) (err error) {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))
	owners := map[string]Side{"session": ByFlow, "host": ByDestination, "host_src": BySource, "host_dst": ByDestination}
	if len(words) == 0 || owners[words[0]] == NoSide {
		return errors.New("a tag is for a session or a host")
	}
	const defaultPackets = 256
	tag := Tag{Owner: owners[words[0]], Unit: "packets", Count: defaultPackets}
	for _, word := range words[1:] {
		switch word {
		case "packets", "bytes", "seconds":
			tag.Unit = word
		case "src", "dst":
			if tag.Owner != ByFlow {
				tag.Owner = hostOwners[word]
			}
		default:
			tag.Count, err = unsigned32(word)
			if err != nil {
				return unknownArgument(word)
			}
		}
	}
	p.Tags = append(p.Tags, tag)
	return nil
}

var (
	thresholdTypes = map[string]ThresholdType{"limit": Limit, "threshold": Every, "both": Once, "backoff": Backoff}

	// Tracks has the ways in which thresholds group matches.
	Tracks = map[string]Side{
		"by_src": BySource, "by_dst": ByDestination, "by_both": ByPair, "by_rule": ByRule, "by_flow": ByFlow, "by_either": ByEither,
	}
)

// ParseThreshold parses "type limit, track by_src, count 1, seconds 60".
func ParseThreshold(value string) (Threshold, error) { return parseThreshold(value, 0) }

func parseThreshold(value string, kind ThresholdType) (t Threshold, err error) {
	t.Type = kind
	timed := false
	for name, argument := range settings(arguments(strings.ToLower(value))) {
		var n uint32
		switch {
		case name == "type" && kind == 0:
			t.Type = thresholdTypes[argument]
		case name == "track":
			t.Track = Tracks[argument]
		case name == "count":
			t.Count, err = unsigned32(argument)
		case name == "multiplier":
			t.Multiplier, err = unsigned32(argument)
		case name == "seconds":
			n, err = unsigned32(argument)
			t.Period, timed = time.Duration(n)*time.Second, true
		default:
			err = unknownArgument(name)
		}
		if err != nil {
			return t, err
		}
	}
	switch {
	case t.Type == 0:
		return t, errors.New("the type must be limit, threshold, both or backoff")
	case t.Track == NoSide || t.Track == ByEither:
		return t, errors.New("track must be by_src, by_dst, by_both, by_rule or by_flow")
	case t.Type == Backoff && (t.Track != ByFlow || t.Multiplier == 0 || t.Count == 0):
		return t, errors.New("backoff needs track by_flow, a count and a multiplier")
	case t.Type != Backoff && (!timed || t.Count == 0):
		return t, errors.New("a count above 0 and seconds are needed")
	}
	return t, nil
}

// threshold returns the keyword of a given type, or with 0 the one that names its type.
func threshold(kind ThresholdType) keyword {
	return valued(func(p *parser, value string) error {
		t, err := parseThreshold(value, kind)
		p.Thresholds = append(p.Thresholds, t)
		return err
	})
}
