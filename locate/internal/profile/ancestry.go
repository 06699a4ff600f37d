package profile

// IsWithin reports whether n is ancestor or lies beneath it.
func (n *Node) IsWithin(ancestor *Node) bool {
	for n.depth > ancestor.depth {
		n = n.Parent
	}
	return n == ancestor
}

// CommonLoop returns the innermost loop that holds both nodes, or without one the innermost function.
func CommonLoop(a, b *Node) *Node {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.Parent
	}
	for loop := a; loop != nil; loop = loop.Parent {
		if loop.IsLoop() {
			return loop
		}
	}
	return a
}
