package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// An Engine is a way to scan a window. They are bits, so that a set of them is an Engine too.
type Engine uint32

// The engines, in the order in which they are tried.
const (
	Filter Engine = 1 << iota
	Automaton
	cpu
)

// Options are those of gpu.Options.
type Options struct {
	Only      Engine // if not zero, the one kernel to use
	Mapped    bool
	OnFailure func(error)
}

// A Scanner is a matcher loaded on all the cards of a pool. It is safe for concurrent use.
type Scanner struct {
	pool    *Pool
	matcher *match.Matcher
	options Options
	lengths []uint32
	tails   map[int]int // see tables.Tables
	images  []*image    // by card
	warned  []sync.Once // by card

	hasAutomaton bool // so far as can be told without building it
	automaton    func() *tables.Automaton
	filterRest   atomic.Int32 // jobs for which a defeated filter is not tried again
	reach        atomic.Int64 // bytes of text whose records should fit the result buffer
	used         atomic.Uint32
	workers      sync.Pool
}

// Load puts a matcher's tables on every card.
func (p *Pool) Load(t *tables.Tables, options Options) (*Scanner, error) {
	if p.cards == nil {
		return nil, errClosed
	}
	s := &Scanner{
		pool: p, matcher: t.Matcher, options: options, lengths: t.Lengths, tails: t.Tails,
		warned: make([]sync.Once, len(p.cards)), hasAutomaton: options.Only != Filter && t.AutomatonFits,
	}
	s.automaton = sync.OnceValue(func() *tables.Automaton { return tables.NewAutomaton(s.matcher) })
	s.reach.Store(int64(p.sizes.Job))
	if options.Only == Automaton && s.automaton() == nil {
		return nil, fmt.Errorf("the automaton of these patterns would exceed %d MiB", tables.MaxAutomatonSize>>20)
	}

	smallest := slices.MinFunc(p.Devices(), func(a, b cuda.Device) int { return a.SharedMemory - b.SharedMemory })
	blooms := tables.NewBlooms(t.Filter, smallest.SharedMemory)
	for _, c := range p.cards {
		im, err := newImage(c, t, blooms, s.automaton)
		if err != nil && c.failed() == nil {
			return nil, errors.Join(fmt.Errorf("loading the patterns on %s: %w", c.Name, err), s.Close())
		}
		s.images = append(s.images, im)
	}
	return s, nil
}

// Close frees the tables. No scan may be running.
func (s *Scanner) Close() error {
	var err error
	for _, im := range s.images {
		if im != nil {
			err = errors.Join(err, im.memory.free())
		}
	}
	s.images = nil
	return err
}

func (s *Scanner) closed() bool { return s.images == nil || s.pool.cards == nil }

// Engines names the engines that have scanned so far, or else the one that will be first.
func (s *Scanner) Engines() string {
	used := cmp.Or(Engine(s.used.Load()), s.options.Only, Filter)
	var names []string
	for bit, name := range []string{"filter", "automaton", "cpu"} {
		if used>>bit&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "+")
}

// firstEngine returns the engine to try on a new job.
func (s *Scanner) firstEngine() Engine {
	if s.options.Only == Automaton || s.filterRest.Load() > 0 && s.filterRest.Add(-1) >= 0 {
		return Automaton
	}
	return Filter
}

// afterDefeat returns the engine for text that has defeated the filter. More of it is likely to
// follow, so the automaton keeps the next jobs too.
func (s *Scanner) afterDefeat() Engine {
	const rest = 32
	if !s.hasAutomaton || s.automaton() == nil {
		return cpu
	}
	s.filterRest.Store(rest)
	return Automaton
}

// noteDensity sizes the next jobs so that text like a window's would fill half the result buffer.
// A short window says little, so their size at most doubles.
func (s *Scanner) noteDensity(w window, records uint64) {
	sizes := &s.pool.sizes
	fitting := int64(uint64(w.size()) * uint64(sizes.Records/2) / max(records, 1))
	s.reach.Store(max(min(fitting, 2*s.reach.Load(), int64(sizes.LongJob)), int64(sizes.MinWindow)))
}

// budget returns the rounds of verification after which whatever stands behind the filter would
// have been faster.
func (s *Scanner) budget(w window) int {
	const automatonBytesPerRound, cpuBytesPerRound, least = 12, 1, 64
	if s.hasAutomaton {
		return least + w.size()/automatonBytesPerRound
	}
	return least + w.size()/cpuBytesPerRound
}

// queue puts a kernel's search of a window on a lane.
func (s *Scanner) queue(l *lane, engine Engine, text cuda.Pointer, w window) error {
	l.aim(text, w)
	if engine == Filter {
		return l.queueFilter(s.images[l.card.index], s.budget(w))
	}
	return l.queueAutomaton(s.images[l.card.index])
}
