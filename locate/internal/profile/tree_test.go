package profile_test

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
)

func TestRecursionIsFolded(t *testing.T) {
	tree, f, g := profile.NewTree("root"), &controlflow.Scope{}, &controlflow.Scope{}
	first := tree.Child(tree.Root, f)
	if again := tree.Child(tree.Child(tree.Child(first, &controlflow.Scope{Parent: f}), g), f); again != first || !first.Recursive {
		t.Error("mutual recursion through a loop does not lead back to the first call")
	}
}

func TestDeepAndWideTreesStayBounded(t *testing.T) {
	functions := make([]controlflow.Scope, 1000)
	tree, node := profile.NewTree("root"), (*profile.Node)(nil)
	for start := range functions {
		node = tree.Root
		for i := range functions {
			node = tree.Child(node, &functions[(start+i)%len(functions)])
		}
	}
	size := 0
	tree.Root.Walk(func(*profile.Node) { size++ })
	if !tree.Overflowed() || size > profile.MaxContexts+len(functions)+2 || node.Scope != &functions[len(functions)-2] {
		t.Errorf("%d nodes; overflowed: %v", size, tree.Overflowed())
	}
}

func TestCommonLoop(t *testing.T) {
	tree, f := profile.NewTree("root"), &controlflow.Scope{}
	function := tree.Child(tree.Root, f)
	outer := tree.Child(function, &controlflow.Scope{Parent: f})
	a, b := tree.Child(outer, &controlflow.Scope{Parent: outer.Scope}), tree.Child(outer, &controlflow.Scope{Parent: outer.Scope})
	callee := tree.Child(a, &controlflow.Scope{})
	for i, c := range [][3]*profile.Node{{a, b, outer}, {callee, callee, a}, {callee, b, outer}, {function, callee, function}} {
		if profile.CommonLoop(c[0], c[1]) != c[2] || !c[1].IsWithin(c[2]) {
			t.Errorf("case %d", i)
		}
	}
}
