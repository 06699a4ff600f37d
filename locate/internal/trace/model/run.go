package model

import (
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// run reads records, and reports whether they were well formed.
func (t *thread) run(words []uint64, table *record.Table) bool {
	for at := 0; at < len(words); {
		isWatching := t.isWatching()
		if !isWatching {
			if at = t.runPlain(words, at, table); at == len(words) {
				break
			}
		}
		b, values := recordAt(words, at, table)
		if b == nil {
			return false
		}
		t.begin(b)
		t.operate(b, values, isWatching)
		if b.Ending != record.Continues {
			t.depart(b, values[len(values)-1])
		}
		at += 1 + len(values)
	}
	return true
}

// recordAt returns a nil block unless the record is well formed.
func recordAt(words []uint64, at int, table *record.Table) (b *record.Block, values []uint64) {
	if b = table.Block(words[at]); b == nil || at+len(b.Ops) >= len(words) {
		return nil, nil
	}
	return b, words[at+1:][:len(b.Ops)]
}

func (t *thread) begin(b *record.Block) {
	if b.Scope != t.scope {
		t.arrive(b)
	}
	t.node.Self.Instructions += uint64(b.Instructions)
	t.node.Self.Accesses += uint64(b.Unlogged)
	t.node.Iterations += oneIf(b.IsHeader)
}

// runPlain reads records up to the first that is not plain, whose index it returns. It is where
// the time goes, and is written so that little has to be kept across its calls.
func (t *thread) runPlain(words []uint64, at int, table *record.Table) int {
	for uint(at) < uint(len(words)) {
		header := words[at]
		b, last := table.Block(header), at+record.Length(header)
		if b == nil || !b.IsPlain || last >= len(words) {
			break
		}
		if b.Scope != t.scope {
			t.arrive(b)
		}
		node := t.node
		node.Self.Instructions += uint64(b.Instructions)
		node.Self.Accesses += uint64(len(b.Reaches)) + uint64(b.Unlogged)
		node.Iterations += oneIf(b.IsHeader)

		first := t.first
		for i := 0; i < len(b.Reaches); i++ {
			// A loop without a call keeps its values in registers.
			for reaches := b.Reaches; uint(i) < uint(len(reaches)) && first.Hits(words[at+1+i], uint64(reaches[i])); {
				i++
			}
			if i < len(b.Reaches) {
				t.simulate(b, &b.Ops[i], words[at+1+i], false)
			}
		}
		if b.Ending != record.Continues {
			t.depart(b, words[last])
		}
		at = last + 1
	}
	return at
}

func (t *thread) isWatching() bool { return t.probe.IsWatching() || t.model.NoShortCuts }

func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// simulate runs an access through the first level, and passes on the lines that miss.
func (t *thread) simulate(b *record.Block, op *record.Op, addr uint64, wasFlushed bool) {
	line, kind := t.first.LineOf(addr), missed
	if wasFlushed {
		kind = missedAfterFlush
	}
	for last := line + (addr%cache.LineSize+uint64(op.Size)-1)/cache.LineSize; line <= last; line++ {
		if !t.first.Use(line) {
			e := t.model.misses.add(kind, line)
			e.addr, e.block, e.op, e.node, e.charged = addr, b, op, int32(t.node.Index()), t.charged()
			kind = missedToo
		}
	}
}

func (t *thread) flush(addr uint64) {
	line := t.first.LineOf(addr)
	t.first.Flush(line)
	t.model.misses.add(flushed, line)
}

// countedAddress returns the one address that some records begin by writing over and over.
func countedAddress(words []uint64, table *record.Table) (addr uint64, ok bool) {
	const sample, minWrites, maxInstructionsPerWrite = 48, 8, 40
	writes, instructions := 0, 0
	for n := 0; n < sample && len(words) > 0; n++ {
		b, values := recordAt(words, 0, table)
		if b == nil {
			return 0, false
		}
		for i := range b.Ops {
			if op := &b.Ops[i]; !op.Writes || op.Incidental {
				continue
			}
			if writes++; writes > 1 && values[i] != addr {
				return 0, false
			}
			addr = values[i]
		}
		instructions, words = instructions+int(b.Instructions), words[1+len(values):]
	}
	return addr, writes >= minWrites && instructions <= maxInstructionsPerWrite*writes
}
