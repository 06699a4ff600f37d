package probe

import (
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

const filterWords = 256

// flushes follows the lines that a process has flushed.
type flushes struct {
	lines bounded[uint64, flushedLine]
	// maybe has a bit for the low bits of each, which spares most accesses the table.
	maybe [filterWords]uint64
	// count is of all flushes, and writeBacks of those whose line was not known to be clean.
	count, writeBacks uint64
	// uses counts the first touches of flushed lines, and the flushes that were timed.
	uses uint64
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
	wasUsed  bool // ever, by any thread

	// The latest flush.
	flusher                  *Thread
	flush                    moment
	flushAt                  profile.Place
	countThen, writeBackThen uint64
	usesThen                 uint64

	// Since then.
	isDirty, wasProbed bool
	touches            int
	reload             moment
}

type moment struct {
	node                               *profile.Node
	instructions, timerReads, syscalls uint64
}

func (t *Thread) now() moment { return moment{t.node, t.blockEnd, t.timerReads, t.syscalls} }

type flushedUse struct {
	addr uint64
	line *flushedLine

	// Since the line's last flush: the instructions for each line of the round, whether the thread
	// gave way to others, and whether it used the line.
	pace                uint64
	gaveWay, wasTouched bool
}

func (t *Thread) useOf(addr uint64, l *flushedLine, wasTouched bool) flushedUse {
	use := flushedUse{addr: addr, line: l, wasTouched: wasTouched}
	use.gaveWay = l.flusher != t || l.flush.syscalls != t.syscalls
	if !use.gaveWay {
		linesInRound := max(1, l.neighbours/max(1, l.cleanFlushes))
		use.pace = (t.blockEnd - l.flush.instructions) / linesInRound
	}
	return use
}

func (f *flushes) bit(line uint64) (*uint64, uint64) {
	const wordBits = 64
	word := line / wordBits
	folded := (word ^ word/filterWords) % filterWords
	return &f.maybe[folded], 1 << (line % wordBits)
}

// Flush notes a flush or write-back of the line that holds addr.
func (t *Thread) Flush(addr uint64, at profile.Place) {
	f := &t.space.flushes
	v := &t.interval
	word, bit := f.bit(lineOf(addr))
	*word |= bit
	l, isNew := f.lines.at(lineOf(addr))
	f.count++
	if isNew || l.isDirty {
		f.writeBacks++
		l.unprobed = 0
		v.hasWriteBack = true
	} else {
		l.cleanFlushes++
		l.unprobed++
		l.neighbours += f.count - l.countThen
		l.writeBacks += f.writeBacks - l.writeBackThen
		t.judgeHammering(addr, l)
		t.judgeIdleFlush(addr, l)
		if v.isOpen && len(v.flushes) <= technique.MaxTimedFlushes {
			v.flushes = append(v.flushes, t.useOf(addr, l, l.touches > 0))
		}
	}
	l.flusher = t
	l.flush = t.now()
	l.flushAt = at
	l.countThen = f.count
	l.writeBackThen = f.writeBacks
	l.usesThen = f.uses
	l.isDirty = false
	l.wasProbed = false
	l.touches = 0
}

func (t *Thread) flushedLineAt(addr uint64) *flushedLine {
	f := &t.space.flushes
	word, bit := f.bit(lineOf(addr))
	if *word&bit == 0 {
		return nil
	}
	return f.lines.entries[lineOf(addr)]
}

func (t *Thread) useFlushed(use Use) (isFirst bool) {
	l := t.flushedLineAt(use.Addr)
	if l == nil {
		return false
	}
	l.touches++
	if l.touches == 1 {
		l.reload = t.now()
		l.wasUsed = true
		t.space.flushes.uses++
	}
	if use.Writes {
		l.isDirty = true
	} else {
		t.noteReload(use.Addr, l, l.touches > 1)
	}
	return l.touches == 1
}

// Call notes that the thread has called the code at addr, which can be flushed and timed like data.
func (t *Thread) Call(addr uint64) {
	l := t.flushedLineAt(addr)
	if l != nil {
		t.noteReload(addr, l, false)
	}
}

func (t *Thread) noteReload(addr uint64, l *flushedLine, wasTouched bool) {
	v := &t.interval
	if v.isOpen && l.unprobed > 0 && len(v.reloads) <= technique.MaxTimedLines {
		v.reloads = append(v.reloads, t.useOf(addr, l, wasTouched))
	}
}

// judgeHammering looks at the time from a line's last flush to this one.
func (t *Thread) judgeHammering(addr uint64, l *flushedLine) {
	f := &t.space.flushes
	isBetweenTimers := l.flush.timerReads < l.reload.timerReads && l.reload.timerReads < t.timerReads
	wasTimed := l.wasProbed || isBetweenTimers
	isAmidWriteBacks := f.writeBacks != l.writeBackThen
	wasOnlyTouched := 0 < l.touches && l.touches <= technique.MaxTracedTouches
	lines := f.count - l.countThen
	if l.flusher != t || wasTimed || isAmidWriteBacks || !wasOnlyTouched || lines > technique.MaxHammeredInStep {
		return
	}
	loop := profile.CommonLoop(l.reload.node, t.node)
	isInStep := loop == innermostLoop(t.node) && loop == innermostLoop(l.reload.node)
	if lines <= technique.MaxHammeredLines || isInStep {
		span := (t.blockEnd - l.flush.instructions) / lines
		counted := t.tally(hammered, loop, addr, span)
		counted.flushed = l
		t.consider(hammered, loop, counted)
	}
}

// judgeIdleFlush looks for a round over a few lines in which none was used, written or timed.
func (t *Thread) judgeIdleFlush(addr uint64, l *flushedLine) {
	f := &t.space.flushes
	isIdle := !l.wasUsed && !l.wasProbed && f.uses == l.usesThen && f.writeBacks == l.writeBackThen
	if isIdle && l.flusher == t && f.count-l.countThen <= technique.MaxHammeredInStep {
		t.tally(idleFlush, innermostLoop(t.node), addr, 0).flushed = l
	}
}

// judgeFlushes looks in a closed interval for a timed reload or a timed flush.
func (t *Thread) judgeFlushes(v *interval) {
	isFew := len(v.reloads) <= technique.MaxTimedLines && len(v.flushes) <= technique.MaxTimedFlushes
	if !v.isGap() && v.isTight() {
		t.space.flushes.uses += uint64(len(v.flushes))
	}
	if v.isGap() || !v.isTight() || !isFew || v.hasWriteBack {
		return
	}
	switch {
	case len(v.reloads) == 0:
		for _, flush := range v.flushes {
			t.tallyProbe(timedFlush, v, flush)
		}
	case v.isChained && len(v.flushes) > 0: // hammering that keeps an eye on the time
	default:
		for _, reload := range v.reloads {
			t.tallyReload(v, reload)
		}
	}
}

func (t *Thread) tallyReload(v *interval, reload flushedUse) {
	l := reload.line
	if l.unprobed == 0 || l.isDirty {
		return
	}
	l.unprobed--
	if l.flusher == t {
		l.unprobed = 0
	}
	t.tallyProbe(timedReload, v, reload)
}

func (t *Thread) tallyProbe(a act, v *interval, use flushedUse) {
	use.line.wasProbed = true
	counted := t.tallyTimed(a, v, use.addr)
	counted.flushed = use.line
	if use.gaveWay || use.pace > 2*v.span+technique.MaxInstructionsPerAccess { // a span holds one timer's function
		counted.waited++
	}
	if use.wasTouched {
		counted.touched++
	}
	t.consider(a, v.loop, counted)
}
