package shape

import "slices"

// writesBack reports whether the lines of a flush are written as often as they are flushed.
func (w *walker) writesBack(f *event) bool {
	scope := w.recurrence(f, f.loop)
	if scope == nil {
		for scope = f.loop; scope.depth > 1; {
			scope = scope.parent
		}
		if w.spanOf(f.address).sweep() != nil {
			scope = w.whole
		}
	}
	const maxOrigins = 32
	stores := ofKind(store, scope.events)
	candidates := []*event{f}
	for i := 0; i < len(candidates) && i < maxOrigins; i++ {
		w.judge.spent += len(scope.events)
		if w.isWrittenBy(stores, candidates[i]) {
			return true
		}
		for _, address := range w.originsOf(candidates[i].address, stores) {
			// Unoptimised code reuses its slots, so an address on the stack is likely a leftover.
			isLeftover := address.isConstant() || address.isAt(stackBase)
			isKnown := slices.ContainsFunc(candidates, func(known *event) bool { return known.address == address })
			if !isLeftover && !isKnown {
				candidates = append(candidates, &event{address: address})
			}
		}
	}
	return false
}

// originsOf returns what the pointer in an address may be: the choices where paths met, or what
// was stored where it is loaded from, as in a list of the lines that were written.
func (w *walker) originsOf(address value, stores []*event) (origins []value) {
	s := w.spanOf(address)
	pointer := s.base.only()
	if pointer == nil {
		return nil
	}
	origins = slices.Clone(pointer.choices)
	for _, e := range stores {
		if pointer.kind == counter || pointer.source == (value{}) {
			break
		}
		relation := w.relateAddresses(e.address, e.size, pointer.source, 1)
		if relation == same || relation == undecided && w.spanOf(e.address).base == w.spanOf(pointer.source).base {
			origins = append(origins, e.stored.value)
		}
	}
	for i, origin := range origins {
		if !origin.isConstant() {
			origins[i] = origin.plus(s.first)
		}
	}
	return origins
}

func (w *walker) isWrittenBy(stores []*event, f *event) bool {
	flushed := w.spanOf(f.address)
	return slices.ContainsFunc(stores, func(e *event) bool {
		if e.isLocal() && !flushed.base.isAt(stackBase) || w.relate(e, f) != same {
			return false
		}
		written := w.spanOf(e.address)
		if isNeighbour(e, written, flushed) {
			return false
		}
		// A sender may pick one of the lines to write to, and leave the rest clean.
		const wordSize = 8 // a wider store is a copy, and no signal
		return e.size > wordSize || !written.picksLine() || flushed.picksLine() || !flushed.isInImage() && flushed.isOpen
	})
}

// isNeighbour reports whether a store is to a variable that only shares a line with one end of an
// array whose lines are flushed.
func isNeighbour(e *event, written, flushed span) bool {
	isOutside := written.first+e.size <= flushed.low || !flushed.isOpen && written.first > flushed.high
	return written.isInImage() && len(written.moves) == 0 && len(flushed.moves) > 0 && isOutside
}
