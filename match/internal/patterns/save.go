package patterns

import (
	"slices"

	"github.com/pinspot/pinspot/match/internal/wire"
)

// Save writes the set. Every later release must read this layout, so it never changes.
func (s *Set) Save(w *wire.Writer) {
	wire.WriteArray(w, s.data)
	wire.WriteArray(w, s.bounds)
	wire.WriteArray(w, s.caseless)
}

// Load reads what Save wrote. The set is valid only if r has no error.
func Load(r *wire.Reader) *Set {
	s := &Set{data: wire.ReadArray[byte](r), bounds: wire.ReadArray[uint32](r), caseless: wire.ReadArray[uint64](r)}
	count := s.Count()
	fits := 0 < count && count <= MaxCount && s.TotalLen() <= MaxTotalLen && len(s.caseless) == (count+63)/64 &&
		s.bounds[0] == padding && s.bounds[count] == uint32(len(s.data))
	if !r.Require(fits, "the pattern list does not add up") {
		return s
	}
	for id := range uint32(count) {
		r.Require(s.bounds[id] < s.bounds[id+1] && s.bounds[id+1]-s.bounds[id] <= MaxLen, "a pattern has a wrong length")
		s.maxLen = max(s.maxLen, s.Len(id))
	}
	s.anyFolds = slices.Max(s.caseless) != 0
	return s
}
