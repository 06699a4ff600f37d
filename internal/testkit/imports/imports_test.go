// Package imports holds the imports of the repository to their direction, and to docs/architecture.md.
package imports

import (
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

const module = "github.com/pinspot/pinspot/"

// A graph leads from folders to the folders that they import.
type graph map[string][]string

func (g graph) reaches(from, to string) bool {
	seen := map[string]bool{}
	for queue := slices.Clone(g[from]); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, g[queue[0]]...)
		}
	}
	return seen[to]
}

// readImports reads the source for every system and build tag, but for tests.
func readImports(t *testing.T) graph {
	root := os.DirFS(testenv.Root(t))
	imports := graph{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		ours, err := importsOf(root, name)
		imports[path.Dir(name)] = append(imports[path.Dir(name)], ours...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func importsOf(root fs.FS, name string) (ours []string, err error) {
	source, err := fs.ReadFile(root, name)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range file.Imports {
		if folder, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); isOurs {
			ours = append(ours, folder)
		}
	}
	return ours, nil
}

func isUnder(folder, top string) bool { return folder == top || strings.HasPrefix(folder, top+"/") }

func isForTests(folder string) bool {
	return isUnder(folder, "internal/testkit") || strings.HasSuffix(folder, "test")
}

// levels has the top folders of the product. Each may import itself and lower ones.
var levels = map[string]int{"match": 1, "internal": 2, "ids": 3, "locate": 3, "cmd": 4}

func topOf(folder string) string {
	top, _, _ := strings.Cut(folder, "/")
	return top
}

func isProduct(folder string) bool { return levels[topOf(folder)] > 0 && !isForTests(folder) }

func TestImportsPointDownward(t *testing.T) {
	for from, imported := range readImports(t) {
		for _, to := range imported {
			isDownward := topOf(from) == topOf(to) || levels[topOf(from)] > levels[topOf(to)]
			if isProduct(from) && (!isProduct(to) || !isDownward) {
				t.Errorf("%s must not import %s", from, to)
			}
		}
	}
}

func readManual(t *testing.T) string {
	text, err := fs.ReadFile(os.DirFS(testenv.Root(t)), "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var (
	diagram = regexp.MustCompile("(?s)```mermaid\nflowchart TD\n(?: *%% in (\\S+)\n)?(.*?)```")
	box     = regexp.MustCompile(`(\w+)(?:\[(.+?)\])?`)
)

// parseDiagram reads lines such as "a[folder] --> b & c". Every box is a key of the result.
func parseDiagram(top, text string) graph {
	folders := map[string]string{}
	drawn := graph{}
	for line := range strings.Lines(text) {
		var before []string
		for step := range strings.SplitSeq(line, "-->") {
			var boxes []string
			for _, found := range box.FindAllStringSubmatch(step, -1) {
				id, label := found[1], found[2]
				if folders[id] == "" {
					folders[id] = path.Join(top, cmp.Or(label, id))
					drawn[folders[id]] = nil
				}
				boxes = append(boxes, folders[id])
			}
			for _, from := range before {
				drawn[from] = append(drawn[from], boxes...)
			}
			before = boxes
		}
	}
	return drawn
}

// boxOf returns the innermost box that holds a folder, or "".
func (g graph) boxOf(folder string) (found string) {
	for box := range g {
		if isUnder(folder, box) && len(box) > len(found) {
			found = box
		}
	}
	return found
}

func TestTheManualDrawsTheImportsAsTheyAre(t *testing.T) {
	imports := readImports(t)
	diagrams := diagram.FindAllStringSubmatch(readManual(t), -1)
	if len(diagrams) == 0 {
		t.Fatal("there is no diagram")
	}
	for _, found := range diagrams {
		top := found[1]
		drawn := parseDiagram(top, found[2])
		compare(t, drawn, importsBetweenBoxes(t, imports, drawn, top))
	}
}

func importsBetweenBoxes(t *testing.T, imports, drawn graph, top string) graph {
	between := graph{}
	for folder, imported := range imports {
		isInScope := top == "" || strings.HasPrefix(folder, top+"/")
		if !isInScope || !isProduct(folder) || folder == "cmd/internal/manuals" { // a tool of the packages
			continue
		}
		from := drawn.boxOf(folder)
		if from == "" {
			t.Errorf("no box holds %s", folder)
		}
		for _, other := range imported {
			if to := drawn.boxOf(other); to != "" && to != from {
				between[from] = append(between[from], to)
			}
		}
	}
	return between
}

func compare(t *testing.T, drawn, actual graph) {
	for from := range drawn {
		if drawn.reaches(from, from) {
			t.Errorf("the arrows from %s lead back to it", from)
		}
		for _, to := range drawn[from] {
			if !slices.Contains(actual[from], to) {
				t.Errorf("an arrow is drawn from %s to %s, which it does not import", from, to)
			}
		}
		for _, to := range actual[from] {
			if !drawn.reaches(from, to) {
				t.Errorf("%s imports %s, and no arrows lead there", from, to)
			}
		}
	}
}

func TestTheManualNamesOnlyPathsThatExist(t *testing.T) {
	root := os.DirFS(testenv.Root(t))
	for _, found := range regexp.MustCompile("`((?:cmd|docs|ids|internal|locate|match)/[\\w/.-]+)`").FindAllStringSubmatch(readManual(t), -1) {
		if _, err := fs.Stat(root, found[1]); err != nil {
			t.Error(err)
		}
	}
}
