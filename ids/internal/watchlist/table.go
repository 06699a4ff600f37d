package watchlist

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
)

// A keyKind is the first byte of a key.
type keyKind byte

const (
	ofAddress keyKind = iota
	ofDomain          // which also hits at a subdomain
	ofHost
	ofURL // the host and the path
	ofMailbox
	ofDigest
	ofFileName
	numKeyKinds
)

// A table holds no pointer for each indicator, so a million of them cost the collector nothing.
type table struct {
	text       []byte
	indicators []indicator
	sources    []source
	sourceIDs  map[source]uint32

	seed    maphash.Seed
	keys    []key
	buckets []uint32 // the last key of each, from 1
	has     [numKeyKinds]bool
}

// A stretch is some of the table's text.
type stretch struct {
	start uint64
	size  uint32
}

type indicator struct {
	stretch
	source uint32
}

type source struct{ label, feed string }

type key struct {
	stretch
	hash      uint32
	indicator uint32
	before    uint32 // in its bucket, from 1
}

func newTable() table {
	return table{seed: maphash.MakeSeed(), sourceIDs: map[source]uint32{}, buckets: make([]uint32, 1)}
}

func (t *table) reserve(indicators int) {
	t.indicators = slices.Grow(t.indicators, indicators)
	t.keys = slices.Grow(t.keys, indicators)
	t.spread(len(t.keys) + indicators)
}

func (t *table) keep(text []byte) stretch {
	t.text = append(t.text, text...)
	return stretch{uint64(len(t.text) - len(text)), uint32(len(text))}
}

func (t *table) bytesOf(s stretch) []byte { return t.text[s.start:][:s.size] }

func (t *table) addIndicator(value []byte, label, feed string) (id uint32) {
	from, isKnown := t.sourceIDs[source{label, feed}]
	if !isKnown {
		from = uint32(len(t.sources))
		t.sources = append(t.sources, source{strings.Clone(label), strings.Clone(feed)})
		t.sourceIDs[t.sources[from]] = from
	}
	t.indicators = append(t.indicators, indicator{t.keep(value), from})
	return uint32(len(t.indicators) - 1)
}

// mostOfOneKey bounds the alerts, and the work, for an indicator that is listed again and again.
const mostOfOneKey = 8

// add leaves out an indicator that its key has already, from the same source.
func (t *table) add(text []byte, id uint32) {
	var room [mostOfOneKey]uint32
	others := t.find(&room, text)
	if len(others) == mostOfOneKey || slices.ContainsFunc(others, func(other uint32) bool { return t.areAlike(other, id) }) {
		return
	}
	t.has[text[0]] = true
	t.keys = append(t.keys, key{stretch: t.keep(text), hash: t.hashOf(text), indicator: id})
	t.link(len(t.keys) - 1)
	t.spread(len(t.keys))
}

func (t *table) areAlike(first, second uint32) bool {
	a, b := t.indicators[first], t.indicators[second]
	return a.source == b.source && bytes.Equal(t.bytesOf(a.stretch), t.bytesOf(b.stretch))
}

func (t *table) bucketOf(hash uint32) *uint32 { return &t.buckets[hash&uint32(len(t.buckets)-1)] }

func (t *table) link(index int) {
	k := &t.keys[index]
	bucket := t.bucketOf(k.hash)
	k.before, *bucket = *bucket, uint32(index+1)
}

// spread makes at least two buckets for each of so many keys.
func (t *table) spread(keys int) {
	size := len(t.buckets)
	for size < 2*keys {
		size *= 2
	}
	if size == len(t.buckets) {
		return
	}
	t.buckets = make([]uint32, size)
	for i := range t.keys {
		t.link(i)
	}
}

// find returns the indicators with a key, the last first, in the room that it is given.
func (t *table) find(room *[mostOfOneKey]uint32, text []byte) []uint32 {
	found := room[:0]
	hash := t.hashOf(text)
	for at := *t.bucketOf(hash); at != 0; at = t.keys[at-1].before {
		if k := &t.keys[at-1]; k.hash == hash && bytes.Equal(t.bytesOf(k.stretch), text) {
			found = append(found, k.indicator)
		}
	}
	return found
}

func (t *table) hashOf(text []byte) uint32 { return uint32(maphash.Bytes(t.seed, text)) }
