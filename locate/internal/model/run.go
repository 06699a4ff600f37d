package model

import (
	"github.com/pinspot/pinspot/locate/internal/cache"
	"github.com/pinspot/pinspot/locate/internal/record"
)

// run reads records, and reports whether they were well formed. It is where the time goes.
func (t *thread) run(words []uint64, table record.Table) bool {
	newest, salt := t.model.cache.Newest(), t.space.salt
	setMask := uint64(len(newest) - 1)
	isWatching := t.isWatching()
	for len(words) > 0 {
		b := blockOf(words, table)
		if b == nil {
			return false
		}
		ops := b.Ops
		values := words[1 : 1+len(ops)]
		words = words[1+len(ops):]

		if b.Scope != t.scope {
			t.arrive(b)
		}
		node := t.node
		node.Self.Instructions += uint64(b.Instructions)
		if b.IsHeader {
			node.Iterations++
		}
		if b.IsPlain && !isWatching {
			node.Self.Accesses += uint64(len(ops))
			for i, addr := range values {
				last := (addr+uint64(ops[i].Size)-1)/cache.LineSize | salt
				// The first byte picks the set and the last the line, so an access to two lines fails too.
				if newest[addr/cache.LineSize&setMask] != last {
					t.simulate(b, &ops[i], addr, false)
				}
			}
		} else {
			t.operate(b, values, isWatching)
			isWatching = t.isWatching()
		}
		if b.Ending != record.Continues {
			t.depart(b, values[len(values)-1])
		}
	}
	return true
}

func (t *thread) isWatching() bool { return t.probe.IsWatching() || t.model.WatchAll }

// blockOf returns the block of the first record, or nil if that is not whole.
func blockOf(words []uint64, table record.Table) *record.Block {
	if index := words[0] - table.First; index < uint64(len(table.Blocks)) && len(table.Blocks[index].Ops) < len(words) {
		return table.Blocks[index]
	}
	return nil
}

// simulate runs one access through the cache. One that spans lines misses at most once.
func (t *thread) simulate(b *record.Block, op *record.Op, addr uint64, wasFlushed bool) {
	h, salt := t.model.cache, t.space.salt
	line := addr/cache.LineSize | salt
	missed, missedLine := h.Access(line), line
	for range (addr%cache.LineSize + uint64(op.Size) - 1) / cache.LineSize {
		line++
		if levels := h.Access(line); levels > missed {
			missed, missedLine = levels, line
		}
	}
	if missed == 0 {
		return
	}
	m, counts, misses := t.model, &t.node.Self, h.Misses(missed)
	counts.Misses.Add(misses)
	if !m.NoPrefetch && (m.prefetcher.Hides(missedLine) || op.Kind == record.Prefetch) && !wasFlushed {
		counts.Prefetched.Add(misses)
		return
	}
	m.sites.at(t.charged(), b, op).add(missOf{addr, misses, wasFlushed, m.sites.repeatsSet(h.FirstLevelSet(missedLine))}, t.space.Layout)
}

// countedAddress returns the one address that some records begin by writing over and over.
func countedAddress(words []uint64, table record.Table) (addr uint64, ok bool) {
	const sample, minWrites, maxInstructionsPerWrite = 48, 8, 40
	writes, instructions := 0, 0
	for n := 0; n < sample && len(words) > 0; n++ {
		b := blockOf(words, table)
		if b == nil {
			return 0, false
		}
		for i, op := range b.Ops {
			if !op.Writes || op.Incidental {
				continue
			}
			if writes++; writes > 1 && words[1+i] != addr {
				return 0, false
			}
			addr = words[1+i]
		}
		instructions, words = instructions+int(b.Instructions), words[1+len(b.Ops):]
	}
	return addr, writes >= minWrites && instructions <= maxInstructionsPerWrite*writes
}
