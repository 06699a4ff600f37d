package x86

// ImmediateAt returns where in the instruction its immediate starts, which runs to the end. The
// offset of a jump counts as one.
func (in *Inst) ImmediateAt() int { return int(in.immAt) }

// LongDisplacementAt returns where a displacement of four bytes starts, if the instruction has one.
func (in *Inst) LongDisplacementAt() (at int, ok bool) {
	const size = 4
	at = int(in.immAt) - size
	return at, in.modRMAt >= 0 && at > int(in.modRMAt)
}
