package probe

import "testing"

func TestBoundedKeepsWhatRepeats(t *testing.T) {
	table := newBounded[int](func(count *uint64) uint64 { return *count })
	const rounds, othersInRound, repeated = 100, maxEntries / 10, -1
	for i := range rounds * othersInRound {
		key := i
		if i%othersInRound == 0 {
			key = repeated
		}
		count, _ := table.at(key)
		*count++
	}
	if count, _ := table.at(repeated); *count != rounds || len(table.entries) > maxEntries {
		t.Errorf("the count is %d, among %d entries", *count, len(table.entries))
	}
}
