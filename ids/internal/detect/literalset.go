package detect

import (
	"errors"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

// A literalSet is literals that are scanned for together, by one matcher.
type literalSet struct {
	number   int
	matcher  *match.Matcher
	patterns []pattern
	known    map[literal]int // while it is being built
}

type pattern struct {
	start, end int32
	number     int32 // among those of all sets
}

func (p *Program) newLiteralSet() *literalSet {
	set := &literalSet{number: len(p.literalSets), known: map[literal]int{}}
	p.literalSets = append(p.literalSets, set)
	return set
}

func (p *Program) addToSet(set *literalSet, l literal, index int32) {
	at, ok := set.known[l]
	if !ok {
		at = len(set.patterns)
		set.known[l] = at
		set.patterns = append(set.patterns, pattern{start: l.start, end: l.end, number: int32(len(p.byLiteral))})
		p.byLiteral = append(p.byLiteral, nil)
	}
	rules := &p.byLiteral[set.patterns[at].number]
	*rules = append(*rules, index)
}

func (set *literalSet) compile() (err error) {
	patterns := make([]match.Pattern, len(set.patterns))
	for l, at := range set.known {
		patterns[at] = match.Pattern{Bytes: []byte(l.text[:min(len(l.text), app.LongestLiteral)]), IgnoreCase: l.ignoreCase}
	}
	set.known = nil
	set.matcher, err = match.Compile(patterns)
	return err
}

// A GPU must take the longest literal.
const _ = uint(gpu.MaxLiteralLen - app.LongestLiteral)

func (p *Program) literalsForGPU() [][]gpu.Literal {
	sets := make([][]gpu.Literal, len(p.literalSets))
	for i, set := range p.literalSets {
		for at, known := range set.patterns {
			literal := gpu.Literal{Pattern: set.matcher.Pattern(at), ID: uint32(known.number)}
			literal.Start, literal.End = uint32(known.start), uint32(known.end)
			sets[i] = append(sets[i], literal)
		}
	}
	return sets
}

func (p *Program) compileLiteralSets() error {
	errs := make([]error, len(p.literalSets))
	var running sync.WaitGroup
	for i, set := range p.literalSets {
		running.Go(func() { errs[i] = set.compile() })
	}
	running.Wait()
	return errors.Join(errs...)
}
