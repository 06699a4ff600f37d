package cache

// streams is how many runs of misses a prefetcher follows at once.
const streams = 32

// Prefetcher tells which misses a processor's stream prefetcher would hide: those one or two lines
// from a recent miss, up or down. It fetches nothing, so the misses themselves stay as they are.
// The zero value is ready to use.
type Prefetcher struct {
	recent [1 << 10]miss // by the hash of the line
	misses uint64
}

type miss struct{ line, serial uint64 }

// Hides notes a miss of the first level, and reports whether it continues a stream.
func (p *Prefetcher) Hides(line uint64) bool {
	p.misses++
	hides := p.isRecent(line-1) || p.isRecent(line+1) || p.isRecent(line-2) || p.isRecent(line+2)
	*p.entry(line) = miss{line, p.misses}
	return hides
}

func (p *Prefetcher) isRecent(line uint64) bool {
	e := p.entry(line)
	return e.line == line && p.misses-e.serial <= streams
}

func (p *Prefetcher) entry(line uint64) *miss {
	// Not linear, or two streams in step that collided once would always collide.
	const golden = 0x9e3779b97f4a7c15
	hash := line * golden
	return &p.recent[(hash^hash>>29)*golden>>54]
}
