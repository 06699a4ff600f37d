package shape

// A datum is a step on the way that a loaded value or a time takes through the code. A value says
// what a register holds, and its datum where that came from and what becomes of it.
type datum struct {
	kind   datumKind
	origin *event // the timer read or load that it chiefly comes from, if any
	inputs [2]*datum
	users  []*datum
	uses   []use
}

type datumKind uint8

const (
	passed     datumKind = iota // it is one of its inputs, or has none
	carried                     // it is its first input on entry to a loop, and then its second
	combined                    // by arithmetic
	comparison                  // only the flags keep it
	quotient
)

// A use is something that the code does with a datum, other than to work out another.
type use struct {
	kind useKind
	loop *loop
}

type useKind uint8

const (
	asAddress useKind = iota
	asCondition
	asLoopCondition
	intoArray // it is stored to a place that changes
	intoVariable
	asArgument  // of a call out of sight, or so it seems: the register may only be left over
	intoVectors // where it cannot be followed
)

func newDatum(kind datumKind, origin *event, inputs ...*datum) *datum {
	d := &datum{kind: kind, origin: origin}
	for i, input := range inputs {
		d.setInput(i, input)
	}
	return d
}

func (d *datum) setInput(index int, input *datum) {
	if input != nil && input != d {
		d.inputs[index] = input
		input.users = append(input.users, d)
	}
}

// derived returns the datum of a result. Most results have one source at most, and share its datum.
func derived(kind datumKind, a, b cell) *datum {
	if a.from == nil && b.from == nil {
		return nil
	}
	if kind != quotient && (a.from == nil || b.from == nil || a.from == b.from) {
		return either(a.from, b.from)
	}
	origin := either(a.origin(), b.origin())
	if b.isTime() && !a.isTime() {
		origin = b.origin()
	}
	return newDatum(kind, origin, a.from, b.from)
}

func (c cell) origin() *event {
	if c.from == nil {
		return nil
	}
	return c.from.origin
}

func (c cell) isTime() bool { return c.origin() != nil && c.origin().kind == timerRead }

func (w *walker) noteUse(c cell, kind useKind) {
	if c.from == nil {
		return
	}
	latest := use{kind, w.loop}
	n := len(c.from.uses)
	if n == 0 || c.from.uses[n-1] != latest {
		c.from.uses = append(c.from.uses, latest)
	}
}

// maxFollowed bounds the data that one question about a datum visits.
const maxFollowed = 1000

// accumulates reports whether a loop works out each value of a carried datum from the one before.
func (w *walker) accumulates(d *datum) bool {
	seen := map[*datum]bool{}
	for waiting := []*datum{d.inputs[1]}; len(waiting) > 0 && len(seen) < maxFollowed; waiting = waiting[1:] {
		next := waiting[0]
		if next == nil || seen[next] {
			continue
		}
		seen[next] = true
		w.judge.spent++
		if next.kind == combined && (next.inputs[0] == d || next.inputs[1] == d) {
			return true
		}
		waiting = append(waiting, next.inputs[:]...)
	}
	return false
}
