package main

import "github.com/pinspot/pinspot/match"

// textbook is the automaton of Aho and Corasick with its failure function folded into a full table,
// so that each byte costs one look-up.
type textbook struct {
	next   [][256]int32
	output [][]int // the patterns that end in each state
}

func newTextbook(patterns [][]byte) *textbook {
	a := &textbook{next: make([][256]int32, 1), output: make([][]int, 1)}
	for id, pattern := range patterns {
		state := int32(0)
		for _, b := range pattern {
			if a.next[state][b] == 0 {
				a.next[state][b] = int32(len(a.next))
				a.next, a.output = append(a.next, [256]int32{}), append(a.output, nil)
			}
			state = a.next[state][b]
		}
		a.output[state] = append(a.output[state], id)
	}
	a.foldFailures()
	return a
}

// foldFailures goes breadth first, so that the state which one fails to is complete before it.
func (a *textbook) foldFailures() {
	failure := make([]int32, len(a.next))
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		for b, child := range a.next[state] {
			fallback := a.next[failure[state]][b]
			if child == 0 {
				a.next[state][b] = fallback
				continue
			}
			if state != 0 {
				failure[child] = fallback
				a.output[child] = append(a.output[child], a.output[fallback]...)
			}
			queue = append(queue, child)
		}
	}
}

// scan leaves each match's Start unset.
func (a *textbook) scan(text []byte, handle match.Handler) {
	found, state := make([]match.Match, 1), int32(0)
	for at, b := range text {
		state = a.next[state][b]
		for _, id := range a.output[state] {
			found[0] = match.Match{Pattern: id, End: int64(at + 1)}
			handle(found)
		}
	}
}
