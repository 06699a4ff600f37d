package filter

import (
	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// Hashes in hex, and numbers, are spelt with few bytes. Most text has no long stretch of just
// those, and to see that is cheaper than a probe that misses the cache.
const (
	maxAlphabet     = 24
	minAlphabetKeys = 32 << 10 // fewer have a Bloom filter that stays in the cache
	minTextKeys     = 16 << 10 // the same, for the first level
)

// narrowed returns a pass by stride as it is, or as one by alphabet and one for the few patterns
// that are spelt otherwise.
func (m *model) narrowed(pass passPlan) []passPlan {
	tier := pass.tiers[0]
	if pass.selector != byStride || fitsRun(tier.keyLen, pass.stride) || tier.keyLen < simd.MaxStretchLen ||
		len(tier.ids)*pass.stride < minAlphabetKeys {
		return []passPlan{pass}
	}
	usual, size := usualBytes(m.set, tier.ids)
	if size > maxAlphabet {
		return []passPlan{pass}
	}
	inside, outside := divide(m.set, tier.ids, usual.spells)
	if len(outside) > len(inside)/4 {
		return []passPlan{pass}
	}
	passes := []passPlan{{selector: byAlphabet, stride: pass.stride, tiers: []tierPlan{{keyLen: tier.keyLen, ids: inside}}}}
	if len(outside) > 0 {
		passes = append(passes, passPlan{selector: byStride, stride: pass.stride, tiers: []tierPlan{{keyLen: tier.keyLen, ids: outside}}})
	}
	return passes
}

// narrowToText makes the last of some passes skip what is compressed, encrypted or otherwise binary, if
// its patterns are printable. A few that are not join the pass for shorter ones, which looks there anyway.
func (m *model) narrowToText(passes []passPlan) {
	pass := &passes[len(passes)-1]
	tier := &pass.tiers[0]
	if !pass.hasLongRunKeys() || len(tier.ids)*pass.stride < minTextKeys {
		return
	}
	inside, outside := divide(m.set, tier.ids, printable.spells)
	if len(outside) > 0 {
		if len(passes) == 1 || !passes[len(passes)-2].hasLongRunKeys() {
			return
		}
		refuge := &passes[len(passes)-2].tiers[0]
		if len(outside) > min(len(inside)/4, len(refuge.ids)) {
			return
		}
		refuge.ids = append(refuge.ids, outside...)
	}
	pass.selector, tier.ids = byAlphabet, inside
}

// hasLongRunKeys reports whether a pass probes in runs, with keys long enough to make a stretch.
func (p *passPlan) hasLongRunKeys() bool {
	keyLen := p.tiers[0].keyLen
	return p.selector == byStride && fitsRun(keyLen, p.stride) && keyLen >= simd.MinStretchLen
}

// selectSpelt returns those of the first n positions of text at which a pass by alphabet may have a key.
func (p *pass) selectSpelt(text []byte, n int, s *Scratch) []uint32 {
	length := min(max(p.tiers[0].bloom.KeyLen(), simd.MinStretchLen), simd.MaxStretchLen)
	s.marks.MarkStretches(&p.gate, length, text, n, p.stride)
	return s.marks.List(s.selected[:])
}

// seemsSpelt guesses from the start of text whether the alphabet would leave out too little to pay.
func (p *pass) seemsSpelt(text []byte, n int, s *Scratch) bool {
	sampled := n / 16
	return 2*p.stride*len(p.selectSpelt(text, sampled, s)) > sampled
}

type alphabet [256]bool

var printable = func() (a alphabet) {
	for b := range a {
		a[b] = ' ' <= b && b <= '~' || b == '\t' || b == '\r' || b == '\n'
	}
	return a
}()

func (a *alphabet) spells(text []byte) bool {
	for _, b := range text {
		if !a[b] {
			return false
		}
	}
	return true
}

// usualBytes returns the bytes that make up more than their share of a sample of some patterns.
func usualBytes(set *patterns.Set, ids []uint32) (usual *alphabet, size int) {
	var counts [256]int
	total := 0
	for i := 0; i < len(ids); i += len(ids)/1024 | 1 {
		for _, b := range tailOf(set, ids[i]) {
			counts[b]++
			total++
		}
	}
	usual = new(alphabet)
	for b, count := range counts {
		if usual[b] = count > total/len(counts); usual[b] {
			size++
		}
	}
	return usual, size
}

// buildAlphabet allows every byte of the patterns that have keys. It tells apart the rows of the
// ASCII table, which have a bucket each.
func buildAlphabet(set *patterns.Set, keys []key) simd.Gate {
	var used alphabet
	for i, k := range keys {
		if i == 0 || k.entry.id() != keys[i-1].entry.id() {
			for _, b := range tailOf(set, k.entry.id()) {
				used[b] = true
			}
		}
	}
	var gate simd.Gate
	for i := range used {
		if b := byte(i); used[b] || set.AnyIgnoresCase() && used[b^caseBitOf(b)] {
			gate.Allow(int(b>>4)%simd.GateBuckets, 0, b)
		}
	}
	return gate
}
