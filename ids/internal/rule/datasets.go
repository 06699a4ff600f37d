package rule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/dataset"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// A SetUse is a dataset or a datarep keyword.
type SetUse struct {
	dataset.Declaration             // as much of it as this rule has
	List                []byte      // the text that it loads
	Operator            Operator    // IsSet, IsNotSet, Assign or Unset
	Score               *Comparison // of a datarep
	Subdomains          bool
	Context             Name // under which an alert has what the list says of the value
	Option              Option

	// Set is filled in once all rules are known, since any of them may declare it.
	Set *dataset.Set

	ignored []string
}

// Changes reports whether the keyword adds to its set or takes from it.
func (u *SetUse) Changes() bool { return u.Operator == Assign || u.Operator == Unset }

func (p *parser) dataset(value string) error {
	list := arguments(unquoted(value))
	use := &SetUse{Operator: bitOperators[strings.ToLower(list[0])]}
	if use.Operator == 0 || use.Operator == Toggle || len(list) < 2 {
		return errors.New("dataset takes isset, isnotset, set or unset, and the name of a set")
	}
	return p.addSetUse(use, list[1], list[2:])
}

func (p *parser) datarep(value string) error {
	list := arguments(unquoted(value))
	if len(list) < 3 {
		return errors.New("datarep takes the name of a set, an operator and a score")
	}
	score, err := parseComparison(list[1]+list[2], 16)
	if err != nil {
		return err
	}
	use := &SetUse{Operator: IsSet, Score: &score}
	use.Scored = true
	return p.addSetUse(use, list[0], list[3:])
}

func (p *parser) addSetUse(use *SetUse, name string, options []string) (err error) {
	if p.sticky == noSection {
		return fmt.Errorf("%s must follow a sticky buffer", p.keyword)
	}
	use.Name, use.Option = name, p.option
	for option, argument := range settings(options) {
		err = cmp.Or(err, use.take(option, unquoted(argument)))
	}
	if err := cmp.Or(err, use.Check()); err != nil {
		return err
	}
	if use.Subdomains && use.Changes() {
		return errors.New("match subdomain is for isset and isnotset")
	}
	if use.Load != "" {
		use.List, err = p.readList(use.Load)
	}
	p.Sets = append(p.Sets, use)
	return cmp.Or(err, p.add(Step{Kind: InSet, Particulars: &Particulars{Set: use}}))
}

func (u *SetUse) take(option, argument string) error {
	switch option {
	case "context_key":
		u.Context = TextVariable.Named(argument)
	case "match":
		u.Subdomains = true
		if !strings.EqualFold(argument, "subdomain") {
			return unknownArgument("match " + argument)
		}
	default:
		err := u.Take(option, argument)
		if !errors.Is(err, dataset.ErrUnknownOption) || argument == "" {
			return err
		}
		u.ignored = append(u.ignored, option) // as Suricata does
	}
	return nil
}

// A ReputationTest compares the score that the hosts of a packet have in a category.
type ReputationTest struct {
	Scores   *dataset.Reputation
	Category dataset.Category
	Side     Side        // ByEither, or ByPair for both
	Score    *Comparison // nil asks that there be none
	Option   Option
}

// Holds tests the hosts.
func (t *ReputationTest) Holds(src, dst span.Point) bool {
	passes := func(host span.Point) bool {
		score, isListed := t.Scores.Of(host.Addr(), t.Category)
		if t.Score == nil {
			return !isListed
		}
		return isListed && t.Score.Holds(uint64(score))
	}
	switch t.Side {
	case BySource:
		return passes(src)
	case ByDestination:
		return passes(dst)
	case ByPair:
		return passes(src) && passes(dst)
	}
	return passes(src) || passes(dst)
}

var reputationSides = map[string]Side{"src": BySource, "dst": ByDestination, "any": ByEither, "both": ByPair}

func (p *parser) ipReputation(value string) (err error) {
	list := arguments(value)
	test := ReputationTest{Side: reputationSides[strings.ToLower(list[0])], Option: p.option}
	if len(list) < 3 || test.Side == NoSide {
		return errors.New("iprep takes src, dst, any or both, a category, and isset, isnotset or an operator and a score")
	}
	switch comparison := strings.ToLower(strings.Join(list[2:], "")); comparison {
	case "isnotset":
	case "isset":
		test.Score = new(between(0, math.MaxUint64))
	default:
		test.Score = new(Comparison)
		*test.Score, err = parseComparison(comparison, 8)
	}
	if err != nil || p.lists == nil {
		return cmp.Or(err, errNoLists)
	}
	test.Scores, err = p.lists.Reputation(p.File)
	if err != nil {
		return err
	}
	if test.Score == nil && test.Scores.IsDamaged {
		return ErrDamagedList
	}
	test.Category, err = test.Scores.Category(list[1])
	p.Reputations = append(p.Reputations, test)
	return err
}

// ErrDamagedList refuses a rule that would accuse whatever the unread entries of a list stand for.
var ErrDamagedList = errors.New("isnotset needs all of its list, and some of that could not be read")
