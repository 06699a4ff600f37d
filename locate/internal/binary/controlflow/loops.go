package controlflow

const none = -1

// loopFinder is the single depth-first search of Wei, Mao, Zou and Chen, "A New Algorithm for
// Identifying Loops in Decompilation" (2007). It gives each block the header of its innermost loop.
type loopFinder struct {
	blocks []Block
	marks  []mark
}

type mark struct {
	header      int32 // for a header, that of the enclosing loop
	pathDepth   int32 // from 1 while the block is on the search path, else 0
	root        int32 // where the search that reached the block began
	isHeader    bool
	irreducible bool
}

// findLoops sets Root and the Scope of each block.
func (g *Graph) findLoops(entry int32) {
	f := loopFinder{blocks: g.Blocks, marks: make([]mark, len(g.Blocks))}
	for i := range f.marks {
		f.marks[i] = mark{header: none, root: none}
	}
	f.search(entry)
	for i := range f.marks {
		if f.marks[i].root == none {
			f.search(int32(i))
		}
	}

	g.Root = &Scope{Graph: g, Header: g.Blocks[entry].Start}
	for i, m := range f.marks {
		if m.isHeader {
			g.Blocks[i].Scope = &Scope{Graph: g, Header: g.Blocks[i].Start, Irreducible: m.irreducible}
		}
	}
	for i, m := range f.marks {
		enclosing := g.Root
		if m.header != none {
			enclosing = g.Blocks[m.header].Scope
		}
		if block := &g.Blocks[i]; m.isHeader {
			block.Scope.Parent, enclosing.Children = enclosing, append(enclosing.Children, block.Scope)
		} else if m.header != none || m.root == entry {
			block.Scope = enclosing
		}
	}
	g.Root.setDepths()
}

func (s *Scope) setDepths() {
	for _, child := range s.Children {
		child.Depth = s.Depth + 1
		child.setDepths()
	}
}

// search keeps its own stack, since a function may be a chain of a million blocks.
func (f *loopFinder) search(root int32) {
	type visit struct{ block, next int32 }
	path := []visit{{block: root}}
	f.marks[root].root, f.marks[root].pathDepth = root, 1
	for len(path) > 0 {
		top := &path[len(path)-1]
		from, successors := top.block, f.blocks[top.block].Successors
		if int(top.next) == len(successors) {
			f.marks[from].pathDepth = 0
			if path = path[:len(path)-1]; len(path) > 0 {
				f.nest(path[len(path)-1].block, f.marks[from].header)
			}
			continue
		}
		to := successors[top.next]
		top.next++
		switch m := &f.marks[to]; {
		case m.root == none:
			path = append(path, visit{block: to})
			m.root, m.pathDepth = root, int32(len(path))
		case m.pathDepth > 0:
			m.isHeader = true
			f.nest(from, to)
		case m.root == root:
			f.nest(from, f.openLoopAround(to))
		}
	}
}

// openLoopAround returns the innermost header of a finished block that is still on the path.
// The edge to the block enters the loops inside that one from the side.
func (f *loopFinder) openLoopAround(block int32) int32 {
	header := f.marks[block].header
	for ; header != none && f.marks[header].pathDepth == 0; header = f.marks[header].header {
		f.marks[header].irreducible = true
	}
	return header
}

// nest weaves header into the block's chain of headers, which is ordered by depth on the path.
func (f *loopFinder) nest(block, header int32) {
	for header != none && block != header {
		inner := f.marks[block].header
		if inner == none || f.marks[inner].pathDepth < f.marks[header].pathDepth {
			f.marks[block].header = header
			block, header = header, inner
		} else {
			block = inner
		}
	}
}
