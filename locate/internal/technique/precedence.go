package technique

// Link is what two findings must have in common for one to be a mere part of the other. Each engine
// tests it as far as it can see.
type Link uint8

// The links.
const (
	NoLink    Link = iota // the one is never a part of the other
	SameLines             // they flush the same lines
	SameLoop              // some loop holds both
)

// A containment says when a kind is only a part of another attack, seen on its own.
type containment struct {
	whole Kind
	link  Link
	// Where repeats are counted, the whole needs minRepeats of the part's, or else enoughRepeats.
	minRepeats    Share
	enoughRepeats uint64
	// isMutual means that a whole with too few repeats is itself the part.
	isMutual bool
}

func (k Kind) containmentIn(whole Kind) containment {
	for _, c := range k.row().partOf {
		if c.whole == whole {
			return c
		}
	}
	return containment{}
}

func (c containment) holds(part, whole Count) bool {
	return c.minRepeats.IsReached(whole.Repeats, part.Repeats) || c.enoughRepeats > 0 && whole.Repeats >= c.enoughRepeats
}

// PartOf returns the link through which k is a part of whole, for an engine that counts no repeats.
func (k Kind) PartOf(whole Kind) Link { return k.containmentIn(whole).link }

// Count is a kind, and how often a loop repeated it.
type Count struct {
	Kind    Kind
	Repeats uint64
}

// PartOf returns the link through which c is a part of whole.
func (c Count) PartOf(whole Count) Link {
	direct := c.Kind.containmentIn(whole.Kind)
	if direct.link != NoLink && direct.holds(c, whole) {
		return direct.link
	}
	reverse := whole.Kind.containmentIn(c.Kind)
	if reverse.isMutual && !reverse.holds(whole, c) {
		return reverse.link
	}
	return NoLink
}
