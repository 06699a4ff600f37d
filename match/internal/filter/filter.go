// Package filter finds matches without looking at every byte in turn.
//
// Each pattern is entered under a short key, the rarest piece of it. A block of text then goes
// through stages, each a tight loop that hands a shorter list to the next:
//
//  1. select: the positions worth a look, in one of the ways that pass describes;
//  2. probe: those whose key is in a Bloom filter;
//  3. sift: the patterns under that key of which a second piece seems to be in place;
//  4. confirm: those that really match.
//
// Patterns that repeat one byte are found apart, from the lengths of the runs in the text.
//
// Text can be made to pass the early stages everywhere. So a scan reports its work and gives up at
// a budget, and the caller turns to the automaton.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

const (
	// MaxBlock is the most text that one call of Scan covers.
	MaxBlock = 32 << 10

	// tailLen is how much of the end of a pattern its key and tag are taken from. It bounds how far
	// the first three stages look beyond a block, however long the patterns are.
	tailLen = 255
	// margin is the text that those stages may read on either side of a block.
	margin = 2 * (tailLen + 1)

	maxPositions = tailLen + MaxBlock + 2*simd.Slack
)

// A Filter is immutable.
type Filter struct {
	set    *patterns.Set
	passes []pass
	runs   *runs // or nil
}

// A selector is a way to choose the positions to probe.
type selector int

const (
	// byStride takes every stride-th position. Each pattern has a key at each remainder.
	byStride selector = iota
	// byGate takes the positions that pass a simd.Gate, which is selective for a few dozen patterns,
	// or for any number that are wide.
	byGate
	// byAnchor takes the positions of one byte that all the keys hold, such as the dot of a domain.
	byAnchor
	// byAlphabet is byStride, but only where the text is spelt with the bytes of the keys.
	byAlphabet
)

// A pass selects positions once, and probes them for each of its tiers.
type pass struct {
	selector selector
	stride   int
	anchor   byte
	gate     simd.Gate
	tiers    []tier
	pairs    *simd.Pairs // or nil; see addPairs
}

// Scratch is the working memory of one scan at a time. The slices come first, because the collector
// stops at a value's last pointer.
type Scratch struct {
	suspects []suspect
	found    []Found
	inRuns   []Found
	spare    []Found

	window     [margin + MaxBlock + margin]byte
	selected   [maxPositions]uint32
	candidates [maxPositions]uint32
	cursors    [maxPositions]uint32
	verdicts   [maxPositions]uint32
	indexes    [maxPositions]uint32
	marks      simd.Bitmap
}

// Scan returns the matches that end after from and up to to, in order, and its work in roughly
// cycles. If that would exceed the budget, it stops and ok is false.
func (f *Filter) Scan(text []byte, from, to, budget int, s *Scratch) (found []Found, work int, ok bool) {
	window := s.windowOn(text, from, to)
	first, end := margin-min(from, f.set.MaxLen(), tailLen), margin+to-from

	s.suspects = s.suspects[:0]
	for i := range f.passes {
		work += f.passes[i].run(window, first, end, budget-work, s)
		if work > budget {
			return nil, work, false
		}
	}
	if len(s.suspects) > 0 {
		confirmed, more := f.confirm(text, from, to, budget-work, s)
		found, work = confirmed, work+more
	}
	if f.runs != nil {
		inRuns, more := f.runs.find(window, first, end, budget-work, s)
		s.inRuns = merge(inRuns, found)
		found, work = s.inRuns, work+more
	}
	return found, work, work <= budget
}

// Room returns an empty slice for a text of up to MaxBlock bytes, which is then scanned without a copy.
// It lasts until another text is scanned.
func (s *Scratch) Room() []byte { return s.window[margin : margin : margin+MaxBlock] }

// windowOn returns a block with its margins. Near the ends of the text that takes a copy, whose
// margins hold stale bytes: they can raise a suspect, but not get it confirmed.
func (s *Scratch) windowOn(text []byte, from, to int) []byte {
	if from >= margin && to+margin <= len(text) {
		return text[from-margin : to+margin]
	}
	if len(text) > 0 && &text[0] == &s.window[margin] {
		return s.window[from : margin+to+margin]
	}
	history := min(from, tailLen)
	copy(s.window[margin-history:], text[from-history:to])
	return s.window[:margin+to-from+margin]
}

// run looks for keys at the positions of a window from first up to end.
func (p *pass) run(window []byte, first, end, budget int, s *Scratch) (work int) {
	text, n := window[first:], (end-first+p.stride-1)/p.stride
	var selected []uint32
	switch p.selector {
	case byGate:
		s.marks.MarkGate(&p.gate, text, n)
		selected = s.marks.List(s.selected[:])
	case byAnchor:
		s.marks.MarkByte(p.anchor, caseBitOf(p.anchor), text, n)
		selected = s.marks.List(s.selected[:])
	case byAlphabet:
		if t := &p.tiers[0]; fitsRun(t.bloom.KeyLen(), p.stride) && p.seemsSpelt(text, end-first, s) {
			return t.probeRun(window, first, n, p.stride, budget, s)
		}
		selected = p.selectSpelt(text, end-first, s)
	case byStride:
		if p.pairs != nil {
			s.marks.ProbePairs(p.pairs, text, n)
			selected = s.marks.List(s.selected[:])
			break
		}
		if t := &p.tiers[0]; fitsRun(t.bloom.KeyLen(), p.stride) {
			return t.probeRun(window, first, n, p.stride, budget, s)
		}
		selected = s.selected[:n]
		for i := range selected {
			selected[i] = uint32(i * p.stride)
		}
	}
	for i := range p.tiers {
		t := &p.tiers[i]
		s.marks.ProbeList(&t.bloom, window[first-t.back:], selected)
		candidates := s.marks.List(s.candidates[:])
		for i, index := range candidates {
			candidates[i] = selected[index]
		}
		work += t.sift(window, first, candidates, budget-work, s)
	}
	return work
}

func fitsRun(keyLen, stride int) bool {
	return keyLen <= simd.MaxRunKeyLen && stride <= simd.MaxRunStride
}

// caseBitOf returns the bit in which the two cases of b differ, if it has two.
func caseBitOf(b byte) byte {
	if patterns.IsLetter(b) {
		return 0x20
	}
	return 0
}

// Name lists the ways in which the filter selects positions.
func (f *Filter) Name() string {
	var names []string
	for _, p := range f.passes {
		names = append(names, p.name())
	}
	if f.runs != nil {
		names = append(names, "runs")
	}
	return strings.Join(slices.Compact(names), "+")
}

func (p *pass) name() string {
	if p.gate == wideGate {
		return "wide"
	}
	return [...]string{fmt.Sprint("stride", p.stride), "gate", "anchor", fmt.Sprint("alphabet", p.stride)}[p.selector]
}

// Size returns the bytes of memory that the filter holds.
func (f *Filter) Size() int {
	size := 0
	for _, p := range f.passes {
		if p.pairs != nil {
			size += p.pairs.Size()
		}
		for _, t := range p.tiers {
			size += 4*len(t.bloom.Words()) + 4*len(t.buckets.Words()) + 8*len(t.entries)
		}
	}
	return size
}
