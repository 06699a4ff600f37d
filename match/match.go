// Package match finds every occurrence of up to millions of literal patterns at once.
//
// [Compile] turns patterns into a [Matcher], which scans a block of bytes, a batch of small
// buffers, or a [Stream] in pieces. All matches are reported, overlapping ones too. A scan takes
// time linear in the text and the matches, whatever the text holds, and in steady use it allocates
// nothing.
//
// Most text is dismissed by a vector filter (AVX-512, AVX2, NEON or portable Go, chosen at run time).
// Where text defeats the filter, the scan continues in an Aho-Corasick automaton. The matches are
// the same either way.
package match

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/match/internal/automaton"
	"github.com/pinspot/pinspot/match/internal/filter"
	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// The limits of [Compile]. A later release may raise them.
const (
	MaxPatterns   = patterns.MaxCount    // 16,777,216
	MaxPatternLen = patterns.MaxLen      // 16 MiB
	MaxTotalLen   = patterns.MaxTotalLen // just under 2 GiB, over all patterns
)

// A Pattern is a sequence of any bytes, at least one.
type Pattern struct {
	Bytes      []byte
	IgnoreCase bool // ASCII letters match in either case
}

// A Match is one occurrence of a pattern.
type Match struct {
	Pattern int   // index among the patterns given to Compile
	Buffer  int   // index in the batch, or 0 if there is none
	Start   int64 // offset of the first byte in its buffer or stream
	End     int64 // offset just past the last byte
}

// A Handler receives matches, one or more at a time, and returns false to stop the scan. The slice
// is reused once it returns.
type Handler func(matches []Match) bool

// A PatternError says why [Compile] refused a pattern.
type PatternError struct {
	Pattern int // index
	Reason  string
}

func (e *PatternError) Error() string { return fmt.Sprintf("pattern %d %s", e.Pattern, e.Reason) }

// A Matcher is a compiled list of patterns. Any number of goroutines may use it at once.
type Matcher struct {
	set    *patterns.Set
	filter *filter.Filter // nil if the automaton does all the work

	// Behind a filter, the automaton is built when a scan first needs it.
	automaton     atomic.Pointer[automaton.Automaton]
	automatonOnce sync.Once
	automatonCost int // in cycles a byte
}

// An Option changes how [Compile] works, but never the matches.
type Option func(*options)

type options struct{ automatonOnly bool }

// AutomatonOnly leaves out the filter. Speed is then lower on most text, and varies less with it.
func AutomatonOnly() Option { return func(o *options) { o.automatonOnly = true } }

// Compile returns a matcher for a copy of the patterns. Duplicates each report their own matches.
func Compile(patterns []Pattern, opts ...Option) (*Matcher, error) {
	set, err := collect(patterns)
	if err != nil {
		return nil, err
	}
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	return build(set, o), nil
}

func collect(list []Pattern) (*patterns.Set, error) {
	if len(list) == 0 {
		return nil, errors.New("no patterns")
	}
	if len(list) > MaxPatterns {
		return nil, fmt.Errorf("%d patterns are more than the limit of %d", len(list), MaxPatterns)
	}
	total := 0
	for id, p := range list {
		switch n := len(p.Bytes); {
		case n == 0:
			return nil, &PatternError{id, "is empty"}
		case n > MaxPatternLen:
			return nil, &PatternError{id, fmt.Sprintf("has %d bytes, more than the limit of %d", n, MaxPatternLen)}
		case n > MaxTotalLen-total:
			return nil, &PatternError{id, fmt.Sprintf("takes the patterns past the limit of %d bytes in all", MaxTotalLen)}
		}
		total += len(p.Bytes)
	}
	set := patterns.NewSet(len(list), total)
	for _, p := range list {
		set.Add(p.Bytes, p.IgnoreCase)
	}
	return set, nil
}

// Len returns the number of patterns.
func (m *Matcher) Len() int { return m.set.Count() }

// MaxLen returns the length of the longest pattern.
func (m *Matcher) MaxLen() int { return m.set.MaxLen() }

// Pattern returns the pattern with this index. Its bytes are the matcher's own: do not change them.
func (m *Matcher) Pattern(index int) Pattern {
	return Pattern{Bytes: m.set.Bytes(uint32(index)), IgnoreCase: m.set.IgnoresCase(uint32(index))}
}

// Engine describes how the matcher works on this machine, as in "gate/avx2". The words are for
// people, and may change.
func (m *Matcher) Engine() string {
	if m.filter != nil {
		return m.filter.Name() + "/" + VectorLevel()
	}
	return m.automaton.Load().Name() + "/" + VectorLevel()
}

// Size returns the bytes of memory that the matcher holds now. It grows once if text defeats the
// filter.
func (m *Matcher) Size() int {
	size := m.set.Size()
	if m.filter != nil {
		size += m.filter.Size()
	}
	if a := m.automaton.Load(); a != nil {
		size += a.Size()
	}
	return size
}

// VectorLevel returns the instructions that scans use here: "avx512", "avx2", "neon" or "portable".
// GODEBUG=cpu.avx512f=off,cpu.avx2=off in the environment switches those sets off, and on arm64
// GODEBUG=cpu.asimd=off does.
func VectorLevel() string { return simd.Active().Name }
