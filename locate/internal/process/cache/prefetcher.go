package cache

// streams is how many runs of misses a prefetcher follows at once.
const streams = 32

// Prefetcher tells which misses a processor's stream prefetcher would hide: those one or two lines
// from a recent miss, up or down. It fetches nothing, so the misses themselves stay as they are.
// The zero value is ready to use.
type Prefetcher struct {
	// recent holds the low half of a line above the serial number of its miss.
	recent [1 << 11]uint64
	serial uint32
}

// Hides notes a miss of the first level, and reports whether it continues a stream.
func (p *Prefetcher) Hides(line uint64) bool {
	// Neighbours lie side by side, in stretches of 4,096 lines that are scattered over the table.
	const golden = 0x9e3779b97f4a7c15
	scatter := (line >> 12) * golden
	at := line + (scatter^scatter>>29)*golden>>53

	p.serial++
	now := line<<32 | uint64(p.serial)
	age := func(distance int64) uint64 { // huge unless the entry is of that line
		return now + uint64(distance)<<32 - p.recent[(at+uint64(distance))%uint64(len(p.recent))]
	}
	p.recent[at%uint64(len(p.recent))] = now
	return min(age(-2), age(-1), age(1), age(2)) <= streams
}
