// Package model reads a trace and makes a profile of it. It follows each thread through the tree
// of functions and loops, runs its accesses through the simulated cache, and shows them to the
// detector of probes. All threads and processes share one cache, as if they took turns on one core.
package model

import (
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/judge/probe"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// Config says what to simulate.
type Config struct {
	Name       string // of the tree's root
	Geometry   cache.Geometry
	NoPrefetch bool
	// NoShortCuts takes every record the long way, for tests to compare.
	NoShortCuts bool
}

// Model holds what has been read so far.
type Model struct {
	Config
	tree     *profile.Tree
	first    *cache.FirstLevel
	misses   *missQueue
	detector *probe.Detector

	threads   map[int]*thread
	spaces    map[int]*space
	forked    map[int]*callStack              // of children that are yet to be heard from
	described map[*record.Block][]instruction // the blocks that have been recorded
	steps     []dataflow.Step                 // room for those of one
	isDamaged bool
}

type space struct {
	*probe.Space
	parked  parkedStacks
	threads int // that it has ever had
}

type thread struct {
	callStack
	model *Model
	space *space
	probe *probe.Thread
	first *cache.FirstLevel

	watchedDepth int    // of the call stack, at the last block that the probe heard of
	timersAt     uint64 // a bit for each instruction of the last block that read a timer
}

// New returns a Model that has read nothing. It has a goroutine at work until Profile is called.
func New(config Config) *Model {
	first, outer := cache.New(config.Geometry)
	return &Model{
		Config: config, tree: profile.NewTree(config.Name), first: first, misses: startMissQueue(outer, config), detector: probe.New(config.Geometry),
		threads: map[int]*thread{}, spaces: map[int]*space{}, forked: map[int]*callStack{},
		described: map[*record.Block][]instruction{},
	}
}

// Read reads the next batch of the trace.
func (m *Model) Read(batch record.Batch) {
	t := m.thread(&batch)
	t.space.Layout = batch.Layout
	m.first.SwitchTo(batch.Space)
	m.misses.setLayout(batch.Layout)
	if addr, ok := countedAddress(batch.Records, &batch.Table); ok && t.space.threads > 1 {
		t.probe.Counts(addr)
	}
	if !t.run(batch.Records, &batch.Table) {
		m.isDamaged = true
	}

	switch event := batch.Event; event.Kind {
	case record.Forked:
		m.forked[event.Child] = t.clone()
	case record.EnteredHandler:
		t.enterHandler(event)
	case record.LeftHandler:
		t.leaveHandler(event)
	case record.SpaceEnded:
		delete(m.spaces, batch.Space)
		fallthrough
	case record.ThreadEnded:
		delete(m.threads, batch.Thread)
	}
	if batch.Release != nil {
		batch.Release()
	}
}

func (m *Model) thread(batch *record.Batch) *thread {
	if t := m.threads[batch.Thread]; t != nil {
		return t
	}
	s := m.spaces[batch.Space]
	if s == nil {
		s = &space{Space: m.detector.NewSpace(batch.Space)}
		m.spaces[batch.Space] = s
	}
	s.threads++
	t := &thread{callStack: newCallStack(m.tree), model: m, space: s, probe: s.NewThread(), first: m.first}
	if inherited := m.forked[batch.Thread]; inherited != nil {
		t.callStack = *inherited
		delete(m.forked, batch.Thread)
	}
	t.parked, m.threads[batch.Thread] = &s.parked, t
	return t
}

// Profile returns the result, once the trace has ended.
func (m *Model) Profile(run profile.Run, files *layout.Files) *profile.Profile {
	ledger := m.misses.finish()
	p := &profile.Profile{
		Run: run,
		Measured: profile.Entries | profile.Instructions | profile.Accesses | profile.FirstLevelMisses | profile.References |
			profile.LastLevelMisses | profile.Prefetched | profile.Flushes | profile.TimerReads,
		Cache:  profile.Cache{Source: profile.Simulated, Levels: m.Geometry},
		Tree:   m.tree,
		Sites:  ledger.sites.describe(files),
		Probes: m.detector.Conclude(files.Data).Probes,
	}
	m.tree.Root.Entries = 1
	m.tree.Root.Walk(func(node *profile.Node) {
		node.Self.Add(ledger.countsOf(node))
		p.Cache.Total.Add(node.Self)
	})
	if m.isDamaged {
		p.Partial = "the program overwrote part of its own trace"
	}
	return p
}
