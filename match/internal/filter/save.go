package filter

import (
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
	"github.com/pinspot/pinspot/match/internal/wire"
)

// Save writes the filter.
func (f *Filter) Save(w *wire.Writer) {
	wire.WriteArray(w, f.runs.ids())
	w.Int(len(f.passes))
	for _, p := range f.passes {
		w.Int(int(p.selector))
		w.Int(p.stride)
		w.Int(int(p.anchor))
		for _, column := range p.gate {
			wire.WriteArray(w, column.Low[:])
			wire.WriteArray(w, column.High[:])
		}
		w.Int(len(p.tiers))
		for _, t := range p.tiers {
			w.Int(t.bloom.KeyLen())
			w.Int(t.back)
			wire.WriteArray(w, t.bloom.Words())
			wire.WriteArray(w, t.buckets.Words())
			wire.WriteArray(w, t.entries)
		}
	}
}

// Load reads what Save wrote. If r has no error afterwards, a scan stays in bounds and ends.
func Load(r *wire.Reader, set *patterns.Set) *Filter {
	ids := wire.ReadArray[uint32](r)
	if slices.ContainsFunc(ids, func(id uint32) bool { return id >= uint32(set.Count()) || !isRun(set, id) }) {
		r.Require(false, "the filter lists a pattern as a run that is none")
		ids = nil
	}
	f := &Filter{set: set, runs: newRuns(set, ids), passes: make([]pass, r.Int(0, 2*longLen+1))}
	for i := range f.passes {
		p := &f.passes[i]
		p.selector = selector(r.Int(int(byStride), int(byAlphabet)))
		p.stride = r.Int(1, maxStride)
		p.anchor = byte(r.Int(0, 255))
		for column := range p.gate {
			copy(p.gate[column].Low[:], wire.ReadArray[byte](r))
			copy(p.gate[column].High[:], wire.ReadArray[byte](r))
		}
		for range r.Int(1, simd.MaxKeyLen) {
			p.tiers = append(p.tiers, loadTier(r, set))
		}
	}
	if r.Err() == nil {
		f.addPairs()
	}
	return f
}

func loadTier(r *wire.Reader, set *patterns.Set) tier {
	hasher := simd.NewHasher(r.Int(1, simd.MaxKeyLen), set.AnyIgnoresCase())
	t := tier{
		back:    r.Int(0, hasher.KeyLen()-1),
		bloom:   simd.NewTable(hasher, wire.ReadArray[uint32](r)),
		buckets: simd.NewTable(hasher, wire.ReadArray[uint32](r)),
		entries: wire.ReadArray[uint64](r),
	}
	r.Require(t.isValid(set), "a table of the filter leads outside itself")
	return t
}

func (t *tier) isValid(set *patterns.Set) bool {
	isTableSize := func(n int) bool { return n >= 2 && bits.OnesCount(uint(n)) == 1 }
	if !isTableSize(len(t.bloom.Words())) || !isTableSize(len(t.buckets.Words())) {
		return false
	}
	for _, first := range t.buckets.Words() {
		if first >= uint32(len(t.entries)) {
			return false
		}
	}
	for _, e := range t.entries {
		if entry(e).id() >= uint32(set.Count()) {
			return false
		}
	}
	return t.entries[len(t.entries)-1]&hasNext == 0
}
