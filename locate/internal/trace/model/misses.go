package model

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

const (
	chunkSize   = 32768
	chunksAhead = 8
)

// A lineEvent is something that the outer levels of the cache must hear of.
type lineEvent struct {
	line, addr uint64
	block      *record.Block
	op         *record.Op
	charged    *controlflow.Scope
	node       int32
	kind       lineEventKind
}

type lineEventKind uint8

const (
	missed lineEventKind = iota
	missedAfterFlush
	missedToo // a further line of the same access
	flushed
)

type chunk struct {
	events []lineEvent
	layout *layout.Layout
}

// A missQueue takes the misses of the first level to a ledger. Each costs as much as dozens of
// hits, so that has a goroutine of its own.
type missQueue struct {
	chunk
	full   chan chunk
	empty  chan []lineEvent
	result chan *ledger
}

func startMissQueue(outer *cache.OuterLevels, config Config) *missQueue {
	q := &missQueue{full: make(chan chunk, chunksAhead), empty: make(chan []lineEvent, chunksAhead), result: make(chan *ledger)}
	for range chunksAhead - 1 {
		q.empty <- nil
	}
	go func() {
		l := &ledger{outer: outer, hasPrefetcher: !config.NoPrefetch, setMask: config.Geometry.FirstSets() - 1, sites: newSites()}
		for c := range q.full {
			l.enter(c)
			q.empty <- c.events[:0]
		}
		q.result <- l
	}()
	return q
}

// add returns an event whose other fields are stale. Filling it in place is faster than a copy,
// which would wait for the narrow stores that made it.
func (q *missQueue) add(kind lineEventKind, line uint64) *lineEvent {
	if len(q.events) >= chunkSize && kind != missedToo {
		q.send()
	}
	q.events = slices.Grow(q.events, 1)[:len(q.events)+1]
	e := &q.events[len(q.events)-1]
	e.kind, e.line = kind, line
	return e
}

func (q *missQueue) send() {
	q.full <- q.chunk
	// The first chunk grows as needed, so that a short run stays small.
	q.events = slices.Grow(<-q.empty, len(q.events))
}

// setLayout says what the addresses of the events to come mean.
func (q *missQueue) setLayout(l *layout.Layout) {
	if l != q.layout && len(q.events) > 0 {
		q.send()
	}
	q.layout = l
}

func (q *missQueue) finish() *ledger {
	q.send()
	close(q.full)
	return <-q.result
}

// A ledger follows misses through the outer levels, and books them to nodes and sites.
type ledger struct {
	outer         *cache.OuterLevels
	prefetcher    cache.Prefetcher
	hasPrefetcher bool

	nodes             []nodeMisses // by index
	sites             sites
	setMask, lastLine uint64
}

type nodeMisses struct{ all, hidden profile.Misses }

func (l *ledger) enter(c chunk) {
	for i := 0; i < len(c.events); i++ {
		e := &c.events[i]
		if e.kind == flushed {
			l.outer.Flush(e.line)
			continue
		}
		// An access that spans lines misses once, as far as any of them does.
		misses := l.outer.Fetch(e.line)
		for ; i+1 < len(c.events) && c.events[i+1].kind == missedToo; i++ {
			more := l.outer.Fetch(c.events[i+1].line)
			misses.Inner, misses.Last = misses.Inner|more.Inner, misses.Last|more.Last
		}
		l.book(e, misses, c.layout)
	}
}

func (l *ledger) book(e *lineEvent, misses profile.Misses, in *layout.Layout) {
	for int(e.node) >= len(l.nodes) {
		l.nodes = append(l.nodes, nodeMisses{})
	}
	node := &l.nodes[e.node]
	node.all.Add(misses)
	if l.hasPrefetcher && (l.prefetcher.Hides(e.line) || e.op.Kind == record.Prefetch) && e.kind != missedAfterFlush {
		node.hidden.Add(misses)
		return
	}
	isCrowded := (e.line^l.lastLine)&l.setMask == 0
	l.lastLine = e.line
	l.sites.at(e.charged, e.block, e.op).add(missOf{e.addr, misses, e.kind == missedAfterFlush, isCrowded}, in)
}

func (l *ledger) countsOf(node *profile.Node) profile.Counts {
	if node.Index() >= len(l.nodes) {
		return profile.Counts{}
	}
	return profile.Counts{Misses: l.nodes[node.Index()].all, Prefetched: l.nodes[node.Index()].hidden}
}
