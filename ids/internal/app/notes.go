package app

// Notes are detection's, on one transaction. It alone touches them.
type Notes struct {
	// For each direction, as rule ids.
	Waiting  [2][]uint64 // rules that may yet match
	Fired    [2][]uint64
	InStream [2][]uint64 // rules whose part on the raw stream has matched
}

// emptied returns blank notes in the same memory.
func (n *Notes) emptied() Notes {
	empty := func(lists [2][]uint64) [2][]uint64 { return [2][]uint64{lists[0][:0], lists[1][:0]} }
	return Notes{Waiting: empty(n.Waiting), Fired: empty(n.Fired), InStream: empty(n.InStream)}
}
