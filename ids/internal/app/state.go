package app

import "slices"

// A State is a step of a transaction in one direction: an index into [Protocol.StatesOf].
type State uint8

var plainStates = [2][]string{
	ToServer: {"request_started", "request_complete"},
	ToClient: {"response_started", "response_complete"},
}

// StatesOf returns the names of the steps in a direction, in their order.
func (p *Protocol) StatesOf(dir Direction) []string {
	if p.States[dir] == nil {
		return plainStates[dir]
	}
	return p.States[dir]
}

// Reach moves a direction on to a state, unless it is further already.
func (tx *Transaction) Reach(dir Direction, state State) { tx.state[dir] = max(tx.state[dir], state) }

// StateIn returns how far a direction had come.
func (v *View) StateIn(dir Direction) State {
	if v.finished[dir] {
		return State(len(v.Tx.Protocol.StatesOf(dir)) - 1)
	}
	return v.state[dir]
}

// StateAs is StateIn for the rules of a protocol, and reports whether the transaction is one of theirs. So it is if
// it holds a message of theirs, which is only ever started or complete.
func (v *View) StateAs(p *Protocol, dir Direction) (_ State, ok bool) {
	switch {
	case v.Tx.Protocol == p && v.Cut && p.States[dir] != nil && v.state[dir] == 0: // it ended before it began
		return 0, true
	case v.Tx.Protocol == p:
		return v.StateIn(dir), true
	case p.States[dir] != nil || !slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Buffer.protocol == p }):
		return 0, false
	case v.finished[dir]:
		return State(len(plainStates[dir]) - 1), true
	}
	return 0, true
}
