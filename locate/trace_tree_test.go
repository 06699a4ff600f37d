package locate_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/report"
)

// outline writes a tree with loops named by their comments, and siblings in order of name.
func outline(node *locate.Node, source []string, indent string) string {
	text := fmt.Sprintf("%s%s x%d", indent, node.Name, node.Entries.Value)
	if node.Kind == report.LoopKind {
		comment := "loop"
		if node.Line > 0 && strings.Contains(source[node.Line-1], "// ") {
			_, comment, _ = strings.Cut(source[node.Line-1], "// ")
		}
		text = fmt.Sprintf("%s(%s) x%d: %d", indent, comment, node.Entries.Value, node.Iterations.Value)
	}
	if node.Recursive {
		text += " recursive"
	}
	if node.Irreducible {
		text += " irreducible"
	}
	var children []string
	for _, child := range node.Children {
		children = append(children, outline(child, source, indent+"  "))
	}
	slices.Sort(children)
	return text + "\n" + strings.Join(children, "")
}

// Unoptimised, a header is the loop's test, which runs once more than the body unless that leaves.
const unoptimisedTree = `main x1
  backward x1
  dispatch x1
    (steps) x1: 15
      (within a case) x2: 8
      rarely x2
  early_exit x1
    (search) x1: 3
  inliner x1
    (inlined) x1: 6
  irreducible x2
    (loop) x2: 7 irreducible
  nested x1
    (outer) x1: 6
      (inner) x5: 40
  recursive x15 recursive
    (branches) x15: 45
  resumes x1
    (resumed) x1: 4
      leave_by_longjmp x3
        (abandoned) x3: 9
  siblings x1
    (first) x1: 4
    (second) x1: 6
`

const optimisedTree = `main x1
  backward x1
  dispatch x1
    (steps) x1: 14
      (within a case) x2: 6
      rarely x2
  early_exit x1
    (search) x1: 3
  inliner x1
    (inlined) x1: 5
  irreducible x2
    (loop) x2: 7 irreducible
  nested x1
    (outer) x1: 5
      (inner) x5: 35
  recursive x15 recursive
    (branches) x15: 30
  resumes x1
    (resumed) x1: 3
      leave_by_longjmp x3
        (abandoned) x3: 9
  siblings x1
    (first) x1: 3
    (second) x1: 5
`

func TestTreeIsExact(t *testing.T) {
	const source = "structure/loops.c"
	text, err := os.ReadFile(specimen.Path(t, source))
	if err != nil {
		t.Fatal(err)
	}
	for flags, want := range map[string]string{
		"-g -O0": unoptimisedTree, "-gdwarf-4 -O0 -no-pie": unoptimisedTree, "-g -O2": optimisedTree, "-g -O2 -fno-plt": optimisedTree,
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			r := traceWhole(t, specimen.Build(t, source, strings.Fields(flags)...))
			mains := nodesWhere(r.Tree, func(n *locate.Node) bool { return n.Name == "main" })
			if len(mains) != 1 {
				t.Fatalf("%d nodes for main", len(mains))
			}
			if got := outline(mains[0], strings.Split(string(text), "\n"), ""); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestLibrariesAreFoldedUnlessOpened(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "attacks/flush_reload_siblings.c", specimen.Unoptimised...)
	inLibrary := func(n *locate.Node) bool { return strings.Contains(n.Object, "libc.so") }
	folded, _ := trace(t, locate.Options{}, program, "10")
	opened, _ := trace(t, locate.Options{Libraries: true}, program, "10")
	if n := len(nodesWhere(folded.Tree, inLibrary)); n > 0 {
		t.Errorf("%d nodes of libc are not folded", n)
	}
	if len(nodesWhere(opened.Tree, inLibrary)) == 0 {
		t.Error("libc has no nodes when opened")
	}
	isMain := func(n *locate.Node) bool { return n.Name == "main" }
	if a, b := nodesWhere(folded.Tree, isMain)[0], nodesWhere(opened.Tree, isMain)[0]; a.Instructions != b.Instructions || a.Accesses != b.Accesses {
		t.Errorf("main has %+v with libraries folded, and %+v with them opened", a.Counts, b.Counts)
	}
}
