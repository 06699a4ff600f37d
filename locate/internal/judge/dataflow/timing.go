package dataflow

// A timing is what became of the time between two timer reads.
type timing struct {
	isSummed bool
	isRanked bool // against another time, as for a minimum
	isIndex  bool // as of a histogram
	// isCompared is with a variable, which may be a threshold or the worst time so far.
	isCompared bool
	// isThresholded is by a constant, or gives a value of its own, as a count of hits needs.
	isThresholded bool

	unread   int // copies of it
	summedAt uint64
}

// Summaries counts the windows whose times do not stay apart from those of the others.
type Summaries struct {
	// Sure ones only go into a sum or a histogram. Likely ones may also go into a minimum or a maximum.
	Sure, Likely uint64
}

// Summaries looks at some windows. Sums that are kept in many places tell them apart, and are none.
func (f *Flow) Summaries(windows []uint64) (found Summaries) {
	var sums places
	for _, window := range windows {
		t := f.timing(window)
		if !t.isIndex {
			sums.add(t.summedAt)
		}
		switch {
		case t.unread > 0:
		case t.isIndex, t.isSummed && !t.isCompared && !t.isThresholded: // a histogram compares to find the bucket
			found.Sure++
			found.Likely++
		case (t.isSummed || t.isRanked) && !t.isThresholded:
			found.Likely++
		}
	}
	if sums.areMany() {
		return Summaries{}
	}
	return found
}

func (f *Flow) timing(window uint64) *timing {
	t := f.timings[window]
	if t == nil {
		t = &timing{}
		f.timings[window] = t
	}
	return t
}
