package pcre

// addShortCuts spares the machine tries that the very next byte would defeat.
func (p *program) addShortCuts(root *node) {
	for at := range p.code {
		in := &p.code[at]
		isRun := in.operation == takeMost || in.operation == takeFewest
		if isRun || in.operation == fork || in.operation == forkLazily {
			in.next = p.firstBytes(int32(at + 1))
		}
		if isRun && in.next != nil && !in.next.overlaps(in.set) {
			in.operation = takeAll
		}
	}
	p.pinned = root.isPinned()
	if first := p.firstBytes(0); first != nil {
		p.notAtStart = new(first.inverse())
	}
	if first := &p.code[0]; first.set != nil && first.most == unbounded {
		p.leadingRun = first.set
	}
}

// firstBytes returns the bytes of which one must come for the code to succeed from an instruction, or nil if
// that is not quickly known.
func (p *program) firstBytes(from int32) *byteSet {
	const furthestSearch = 256
	var first byteSet
	pending := []int32{from}
	for range furthestSearch {
		if len(pending) == 0 {
			return &first
		}
		at := pending[0]
		pending = pending[1:]
		switch in := &p.code[at]; in.operation {
		case takeByte:
			first.add(*in.set)
		case takeMost, takeFewest, takeAll:
			first.add(*in.set)
			if in.least == 0 {
				pending = append(pending, at+1)
			}
		case fork, forkLazily, leaveIfStuck, branchOnGroup:
			pending = append(pending, at+1, in.target)
		case jump, lookAhead, lookBehind:
			pending = append(pending, in.target)
		case notePlace, closeGroup, checkAnchor:
			pending = append(pending, at+1)
		case takeGroup, runAtomic, accept:
			return nil
		}
	}
	return nil
}
