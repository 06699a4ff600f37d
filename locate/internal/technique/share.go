package technique

// Share is a ratio of two counts, in thousandths, so that a comparison with it is exact.
type Share uint64

// The units of a Share.
const (
	All     Share = 1000
	Percent       = All / 100
)

// IsReached reports whether part is at least this share of whole.
func (s Share) IsReached(part, whole uint64) bool { return uint64(All)*part >= uint64(s)*whole }

// IsExceeded reports whether part is more than this share of whole.
func (s Share) IsExceeded(part, whole uint64) bool { return uint64(All)*part > uint64(s)*whole }

// Of returns this share of whole, rounded down.
func (s Share) Of(whole int) int { return whole * int(s) / int(All) }
