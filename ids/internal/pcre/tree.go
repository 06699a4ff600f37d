package pcre

import (
	"math"
	"slices"
)

// A kind says what a node matches.
type kind uint8

const (
	oneByte     kind = iota // of its set
	sequence                // its parts, one after another
	choice                  // one of its parts
	capture                 // its part, noted as a group
	repetition              // its part, from least to most times
	assertion               // nothing, at its anchor
	reference               // the text of a group again
	atomicGroup             // the first way in which its part matches
	lookahead               // nothing, if its part follows
	lookbehind              // nothing, if its part precedes
	condition               // its first part if a group has matched, and else its second
)

// An anchor is a kind of place in the subject.
type anchor uint8

const (
	subjectStart anchor = iota
	searchStart
	lineStart
	subjectEnd
	lastLineEnd // the end, or before a final line feed
	lineEnd
	wordEdge
	noWordEdge
)

const unbounded = math.MaxInt32

// A node is a part of a pattern.
type node struct {
	set         byteSet
	parts       []*node
	least, most int32
	group       int32
	kind        kind
	anchor      anchor
	lazy        bool
	negated     bool
	ignoreCase  bool
}

func wrap(kind kind, part *node) *node { return &node{kind: kind, parts: []*node{part}} }

// A tree is a pattern that has been parsed.
type tree struct {
	root               *node
	groups             int32
	names              map[string]int32
	readsGroups        bool // so captures must be noted
	seesStart, seesEnd bool
}

// instructions returns an upper bound on the size of the node's code.
func (n *node) instructions() int64 {
	const aroundEachPart = 4
	size := int64(1)
	for _, part := range n.parts {
		size += part.instructions() + aroundEachPart
	}
	if n.kind == repetition && n.parts[0].kind != oneByte {
		size *= int64(n.copies())
	}
	return min(size, unbounded)
}

// copies returns how often a repeated group is spelt out.
func (n *node) copies() int32 {
	if n.most == unbounded {
		return n.least + 1
	}
	return n.most
}

// lengths returns the least and the most bytes that the node can match.
func (n *node) lengths() (least, most int64) {
	switch n.kind {
	case oneByte:
		return 1, 1
	case reference:
		return 0, unbounded
	case repetition:
		least, most = n.parts[0].lengths()
		least *= int64(n.least)
		most *= int64(n.most)
	case sequence, capture, atomicGroup:
		for _, part := range n.parts {
			shortest, longest := part.lengths()
			least += shortest
			most += longest
		}
	case choice, condition:
		least = unbounded
		for _, part := range n.parts {
			shortest, longest := part.lengths()
			least = min(least, shortest)
			most = max(most, longest)
		}
	case assertion, lookahead, lookbehind:
	}
	return min(least, unbounded), min(most, unbounded)
}

// isPinned reports whether the node can match only where the search starts.
func (n *node) isPinned() bool {
	switch n.kind {
	case assertion:
		return n.anchor == subjectStart || n.anchor == searchStart
	case sequence, capture, atomicGroup:
		return len(n.parts) > 0 && n.parts[0].isPinned()
	case choice:
		return !slices.ContainsFunc(n.parts, func(part *node) bool { return !part.isPinned() })
	default:
		return false
	}
}
