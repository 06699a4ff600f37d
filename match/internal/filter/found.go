package filter

// A Found is a match in a block. From the high bit down it holds its end (16 bits), its length,
// negated (24), and its id (24), so that the order of matches is that of the numbers.
type Found uint64

const (
	lenShift = 24
	lenMask  = 1<<24 - 1
	endShift = 48

	afterAll = ^Found(0)
)

func newFound(id uint32, length, end int) Found {
	return Found(id) | Found(-length&lenMask)<<lenShift | Found(end)<<endShift
}

// ID returns the pattern.
func (f Found) ID() uint32 { return uint32(f) % (1 << lenShift) }

// Len returns the length of the pattern.
func (f Found) Len() int { return int(^f>>lenShift&lenMask) + 1 }

// End returns the offset of the end from the start of the block.
func (f Found) End() int { return int(f >> endShift) }

func (f Found) later(by int) Found { return f + Found(by)<<endShift }

// merge moves the ordered matches of b in among those of a.
func merge(a, b []Found) []Found {
	i, j := len(a), len(b)
	for a = append(a, b...); j > 0; j-- {
		for last := b[j-1]; i > 0 && last < a[i-1]; i-- {
			a[i+j-1] = a[i-1]
		}
		a[i+j-1] = b[j-1]
	}
	return a
}
