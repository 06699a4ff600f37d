package profile

import "github.com/pinspot/pinspot/locate/internal/binary/controlflow"

// Past these limits a function is no longer told apart by its callers. The tree then grows only
// with the code that runs.
const (
	MaxContexts = 200_000
	MaxDepth    = 200
)

// Tree is a loop-call context tree: functions and loops, nested as they ran.
type Tree struct {
	Root *Node

	size     int
	overflow *Node
}

// Node is a function or loop in one context.
type Node struct {
	Scope      *controlflow.Scope // nil for a node that only has a Label
	Entries    uint64
	Iterations uint64 // runs of a loop's header
	Self       Counts // not counting the children

	Label     string
	Recursive bool // calls from its own descendants are folded into it
	Parent    *Node
	Children  []*Node

	index int
	depth int
	edges []edge // to the children, and to the ancestors that recursion leads back to
}

type edge struct {
	scope *controlflow.Scope
	to    *Node
}

// NewTree returns a tree with only a root.
func NewTree(label string) *Tree { return &Tree{Root: &Node{Label: label}} }

// IsLoop reports whether the node is a loop.
func (n *Node) IsLoop() bool { return n.Scope != nil && n.Scope.IsLoop() }

// Index tells the node from the others of its tree, counting from 0 in order of creation.
func (n *Node) Index() int { return n.index }

// Overflowed reports whether some contexts were merged because of the limits.
func (t *Tree) Overflowed() bool { return t.overflow != nil }

// Child returns the node for a function called from parent, or for a loop directly within it.
// For a recursive call that is an ancestor.
func (t *Tree) Child(parent *Node, scope *controlflow.Scope) *Node {
	const shortSearch = 4
	edges := parent.edges
	for i := range edges {
		if found := edges[i]; found.scope == scope {
			if i >= shortSearch {
				edges[i], edges[i/2] = edges[i/2], found // frequent callees drift to the front
			}
			return found.to
		}
	}
	return t.grow(parent, scope)
}

func (t *Tree) grow(parent *Node, scope *controlflow.Scope) *Node {
	if !scope.IsLoop() && parent != t.overflow {
		if ancestor := parent.Ancestor(scope); ancestor != nil {
			ancestor.Recursive = true
			parent.edges = append(parent.edges, edge{scope, ancestor})
			return ancestor
		}
		if t.size >= MaxContexts || parent.depth >= MaxDepth {
			if t.overflow == nil {
				t.overflow = t.Labelled(t.Root, "(other callers)")
			}
			return t.Child(t.overflow, scope)
		}
	}
	child := t.add(parent, &Node{Scope: scope})
	parent.edges = append(parent.edges, edge{scope, child})
	return child
}

// Labelled adds a child that stands for something other than known code.
func (t *Tree) Labelled(parent *Node, label string) *Node { return t.add(parent, &Node{Label: label}) }

func (t *Tree) add(parent, child *Node) *Node {
	t.size++
	child.Parent, child.index, child.depth = parent, t.size, parent.depth+1
	parent.Children = append(parent.Children, child)
	return child
}

// Ancestor returns the nearest node of the given scope from n upward, or nil.
func (n *Node) Ancestor(scope *controlflow.Scope) *Node {
	for n != nil && n.Scope != scope {
		n = n.Parent
	}
	return n
}

// Descend returns the node of scope, given the node of its function.
func (t *Tree) Descend(function *Node, scope *controlflow.Scope) *Node {
	if !scope.IsLoop() {
		return function
	}
	return t.Child(t.Descend(function, scope.Parent), scope)
}

// Walk calls visit for n and then for all that lies beneath it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}
