package dns

const (
	maxName     = 1025 // far above the standard's 255, since servers differ on what they refuse
	maxSteps    = 255  // the labels and pointers of one name
	maxLabel    = 63
	pointerMark = 0xc0 // in the first byte of a label that stands elsewhere in the message
	pointerSize = 2
)

// flaws is a set of what can be wrong with a name, or with the data of a record.
type flaws uint8

const (
	broken flaws = 1 << iota // it runs past its end, or has a label of a reserved kind
	tooLong
	pointsAtItself
	tooManySteps
)

// A name is one in a message, as far as it is sound. The zero value is the root.
type name struct {
	first int // the offset of its first label, after any pointers
	size  int // with dots between its labels
	flaws flaws
}

// skipName returns the offset after a name, which is beyond the message if the name is cut short.
func (m Message) skipName(at int) int {
	for at < len(m) {
		size := int(m[at])
		switch {
		case size == 0:
			return at + 1
		case size >= pointerMark:
			return at + pointerSize
		}
		at += 1 + size
	}
	return len(m) + 1
}

func (m Message) pointerAt(at int) int { return int(be.Uint16(m[at:]) &^ (pointerMark << 8)) }

// nameAt follows a name to its end, or to the flaw that ends it.
func (m Message) nameAt(at int) (n name) {
	for steps := 0; at < len(m); steps++ {
		size := int(m[at])
		switch {
		case size == 0:
			return n
		case steps == maxSteps:
			return n.with(tooManySteps | tooLong)
		case size >= pointerMark && at+pointerSize <= len(m):
			target := m.pointerAt(at)
			if target == at {
				return n.with(pointsAtItself)
			}
			at = target
		case at+1+size > len(m):
			return n.with(broken)
		default:
			n.addLabel(at, size)
			if n.size > maxName {
				n.size = maxName
				return n.with(tooLong)
			}
			at += 1 + size
		}
	}
	return n.with(broken)
}

func (n name) with(more flaws) name {
	n.flaws |= more
	return n
}

func (n *name) addLabel(at, size int) {
	if n.size == 0 {
		n.first = at
	} else {
		n.size++ // a dot
	}
	n.size += size
	if size > maxLabel {
		n.flaws |= broken
	}
}

// appendName spells out a name that nameAt has measured.
func (m Message) appendName(dst []byte, n name) []byte {
	start, end := len(dst), len(dst)+n.size
	for at := n.first; len(dst) < end; {
		size := int(m[at])
		if size >= pointerMark {
			at = m.pointerAt(at)
			continue
		}
		if len(dst) > start {
			dst = append(dst, '.')
		}
		label := m[at+1 : at+1+size]
		dst = append(dst, label[:min(size, end-len(dst))]...)
		at += 1 + size
	}
	return dst
}
