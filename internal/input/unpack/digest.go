package unpack

import (
	"crypto"
	_ "crypto/md5" // each of these makes a hash available
	_ "crypto/sha1"
	_ "crypto/sha256"
	"hash"
	"io"
	"slices"
	"sync"
)

// A Digest is a hash of a part.
type Digest struct {
	Hash crypto.Hash
	Sum  []byte
	Size int64 // of what was hashed
}

// Digests returns those that the options ask for: of the part as it is stored, and then without each of its
// compressions. It reads what is left of the content. What cannot be read to its end has none.
func (p *Part) Digests() (digests []Digest) {
	for _, l := range slices.Backward(p.layers) { // the inner ones draw on the outer
		digests = append(l.digests(), digests...)
	}
	return digests
}

func (l *layer) digests() []Digest {
	if l.digester == nil || l.err != nil {
		return nil
	}
	if l.passage == nil {
		return l.digester.finish(int64(len(l.held)))
	}
	if _, err := io.Copy(io.Discard, l.passage); err != nil {
		return nil
	}
	return l.digester.finish(l.passage.size)
}

const (
	// Hashes take longer than unpacking and matching together, so each gets a thread for a batch at a time.
	batchSize = 1 * mib
	// minShared is about what is hashed while a thread wakes.
	minShared = 128 * kib
	// minHandedOver is about what is hashed while a goroutine starts.
	minHandedOver = 2 * kib
)

// A digester is nil if there is nothing to compute.
type digester struct {
	kinds            []crypto.Hash
	states           []hash.Hash
	filling, hashing []byte
	busy             sync.WaitGroup
}

func newDigester(kinds []crypto.Hash) *digester {
	if len(kinds) == 0 {
		return nil
	}
	d := &digester{kinds: kinds, states: make([]hash.Hash, len(kinds))}
	for i, kind := range kinds {
		d.states[i] = kind.New()
	}
	return d
}

func (d *digester) add(data []byte) {
	if d == nil {
		return
	}
	d.filling = append(d.filling, data...)
	if len(d.filling) >= batchSize {
		d.start(d.filling)
		d.filling, d.hashing = d.hashing[:0], d.filling
	}
}

// addLast takes bytes that stay as they are. If there is time, another thread hashes them until they are asked for.
func (d *digester) addLast(data []byte, hasTime bool) {
	switch {
	case d == nil:
	case !hasTime || len(data) < minHandedOver:
		d.filling = data
	case len(data) < minShared:
		d.busy.Go(func() { d.write(data) })
	default:
		d.start(data)
	}
}

func (d *digester) write(batch []byte) {
	for _, state := range d.states {
		state.Write(batch)
	}
}

// start waits for the batch before.
func (d *digester) start(batch []byte) {
	d.busy.Wait()
	if len(batch) < minShared {
		d.write(batch)
		return
	}
	for _, state := range d.states {
		d.busy.Go(func() { state.Write(batch) })
	}
}

func (d *digester) finish(size int64) []Digest {
	d.start(d.filling)
	d.filling = nil
	d.busy.Wait()
	digests := make([]Digest, len(d.kinds))
	for i, kind := range d.kinds {
		digests[i] = Digest{kind, d.states[i].Sum(nil), size}
	}
	return digests
}
