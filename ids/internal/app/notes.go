package app

import "unique"

// Notes are for detection, on one transaction. Once there is a view of it, detection alone touches them.
type Notes struct {
	// For each direction, as rule ids.
	Waiting [2][]uint64 // rules that may yet match
	Fired   [2][]uint64
	Halfway [2][]uint64 // rules whose part on the raw stream has matched or, if they are for both ways, that on the request

	Bits     []unique.Handle[string] // the xbits that are set on it
	Unlogged bool                    // a rule has asked that it get no record
	Cutout   *Cutout                 // set if it holds a frame
}

// emptied returns blank notes in the same memory.
func (n *Notes) emptied() Notes {
	empty := func(lists [2][]uint64) [2][]uint64 { return [2][]uint64{lists[0][:0], lists[1][:0]} }
	return Notes{Waiting: empty(n.Waiting), Fired: empty(n.Fired), Halfway: empty(n.Halfway)}
}
