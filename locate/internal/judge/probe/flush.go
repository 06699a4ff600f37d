package probe

import "github.com/pinspot/pinspot/locate/internal/profile"

const (
	// A probe's window holds no more than this. A benchmark's kernel has many more.
	maxTimedReloads      = 4
	maxTimedFlushes      = 2
	maxProbeUses         = 16
	maxProbeInstructions = 200

	// Hammering comes back to each line after few others, and only touches it. A loop that flushes
	// each line as it goes may take in a whole page.
	maxHammeredLines   = 32
	maxHammeredInStep  = 64
	maxHammeredTouches = 2
)

// flushes follows the lines that a process has flushed.
type flushes struct {
	lines bounded[uint64, flushedLine]
	// maybe has a bit for the low bits of each, which spares most accesses the table.
	maybe [1 << 8]uint64
	// count is of all flushes, and writeBacks of those whose line was not known to be clean.
	count, writeBacks uint64
}

func newFlushes() flushes {
	return flushes{lines: newBounded[uint64](func(l *flushedLine) uint64 { return l.cleanFlushes })}
}

type flushedLine struct {
	cleanFlushes uint64
	// Over the times from each of those to the one before: all flushes, and the write-backs among them.
	neighbours, writeBacks uint64
	// unprobed counts the clean flushes that no timed reload has answered. It passes 1 only when
	// another thread flushes, whose trace comes in pieces of its own.
	unprobed uint64

	// The latest flush.
	flusher                  *Thread
	flush                    moment
	flushAt                  profile.Place
	countThen, writeBackThen uint64

	// Since then.
	isDirty, wasProbed bool
	touches            int
	reload             moment
}

type moment struct {
	node                     *profile.Node
	instructions, timerReads uint64
}

func (t *Thread) now() moment { return moment{t.node, t.blockEnd, t.timerReads} }

type flushedUse struct {
	addr uint64
	line *flushedLine
}

// isWrittenBack reports whether the line is flushed along with dirty ones, as part of a record in
// persistent memory is.
func (l *flushedLine) isWrittenBack() bool { return 4*l.writeBacks >= l.neighbours }

func (f *flushes) bit(line uint64) (*uint64, uint64) {
	return &f.maybe[(line>>6^line>>14)%uint64(len(f.maybe))], 1 << (line % 64)
}

// Flush notes a flush or write-back of the line that holds addr.
func (t *Thread) Flush(addr uint64, at profile.Place) {
	f, w := &t.space.flushes, &t.window
	word, bit := f.bit(lineOf(addr))
	*word |= bit
	l, isNew := f.lines.at(lineOf(addr))
	f.count++
	if isNew || l.isDirty {
		f.writeBacks++
		l.unprobed, w.flushesUnseen = 0, true
	} else {
		l.cleanFlushes++
		l.unprobed++
		l.neighbours += f.count - l.countThen
		l.writeBacks += f.writeBacks - l.writeBackThen
		t.judgeHammering(addr, l)
		if w.isOpen && len(w.flushes) <= maxTimedFlushes {
			w.flushes = append(w.flushes, flushedUse{addr, l})
		}
	}
	l.flusher, l.flush, l.flushAt, l.countThen, l.writeBackThen = t, t.now(), at, f.count, f.writeBacks
	l.isDirty, l.wasProbed, l.touches = false, false, 0
}

func (t *Thread) flushedLineAt(addr uint64) *flushedLine {
	f := &t.space.flushes
	if word, bit := f.bit(lineOf(addr)); *word&bit == 0 {
		return nil
	}
	return f.lines.entries[lineOf(addr)]
}

func (t *Thread) useFlushed(use Use) (isFirst bool) {
	l := t.flushedLineAt(use.Addr)
	if l == nil {
		return false
	}
	if l.touches++; l.touches == 1 {
		l.reload = t.now()
	}
	if use.Writes {
		l.isDirty = true
	} else {
		t.noteReload(use.Addr, l)
	}
	return l.touches == 1
}

// Call notes that the thread has called the code at addr, which can be flushed and timed like data.
func (t *Thread) Call(addr uint64) {
	if l := t.flushedLineAt(addr); l != nil {
		t.noteReload(addr, l)
	}
}

func (t *Thread) noteReload(addr uint64, l *flushedLine) {
	if w := &t.window; w.isOpen && l.unprobed > 0 && len(w.reloads) <= maxTimedReloads {
		w.reloads = append(w.reloads, flushedUse{addr, l})
	}
}

// judgeHammering looks at the time from a line's last flush to this one.
func (t *Thread) judgeHammering(addr uint64, l *flushedLine) {
	wasTimed := l.wasProbed || l.flush.timerReads < l.reload.timerReads && l.reload.timerReads < t.timerReads
	cycle := t.space.flushes.count - l.countThen
	isAmidWriteBacks := t.space.flushes.writeBacks != l.writeBackThen
	if l.flusher != t || wasTimed || isAmidWriteBacks || l.touches == 0 || l.touches > maxHammeredTouches || cycle > maxHammeredInStep {
		return
	}
	loop := profile.CommonLoop(l.reload.node, t.node)
	if cycle <= maxHammeredLines || loop == profile.CommonLoop(t.node, t.node) && loop == profile.CommonLoop(l.reload.node, l.reload.node) {
		t.tally(hammered, loop, addr, (t.blockEnd-l.flush.instructions)/cycle).flushed = l
	}
}

func (t *Thread) judgeFlushes(w *window) {
	if w.crosses && !w.isChained || len(w.body) > maxProbeUses || w.bodyInstructions() > maxProbeInstructions ||
		len(w.reloads) > maxTimedReloads || len(w.flushes) > maxTimedFlushes || w.flushesUnseen {
		return
	}
	if w.isChained && len(w.reloads) > 0 && len(w.flushes) > 0 {
		return // hammering that keeps an eye on the time
	}
	for _, reload := range w.reloads {
		if l := reload.line; l.unprobed > 0 && !l.isDirty {
			if l.unprobed--; l.flusher == t {
				l.unprobed = 0
			}
			l.wasProbed = true
			t.tallyTimed(timedReload, w, reload.addr).flushed = l
		}
	}
	if len(w.reloads) > 0 {
		return
	}
	for _, flush := range w.flushes {
		flush.line.wasProbed = true
		t.tallyTimed(timedFlush, w, flush.addr).flushed = flush.line
	}
}
