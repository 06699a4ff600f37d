package released

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

const module = "github.com/pinspot/pinspot/"

func TestAPI(t *testing.T) {
	packages := publicPackages(t)
	hold(t, "api.txt", func(release facts) facts { return describeAPI(packages, release) })
}

// publicPackages returns the compiler's view of all that another module can import.
func publicPackages(t *testing.T) (packages []*types.Package) {
	// Go reuses a test's result unless a file that it opened has changed, and the linker drops unused names.
	for _, directory := range goList(t, "-e", "-find", "-f", "{{.Dir}}", "./...") {
		if _, err := os.ReadDir(directory); err != nil {
			t.Fatal(err)
		}
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(goList(t, "-export", "-f", "{{.Export}}", path)[0])
	})
	for _, path := range goList(t, "-e", "-find", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...") {
		if slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		imported, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, imported)
	}
	return packages
}

func goList(t *testing.T, args ...string) []string {
	cmd := exec.Command(testenv.Program(t, "go"), append([]string{"list"}, args...)...)
	cmd.Dir = testenv.Root(t)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestChangesOfAPI(t *testing.T) {
	const released = `package p
		const Limit = 3
		type Report = report
		type report struct{ Loops []loop; Cache }
		type loop struct{ Line int; Inner *loop }
		type Cache struct{ Size int }
		type Sink interface{ Take(n int) }
		func (loop) Title() string { return "" }
		func Run(name string, more ...int) (*Report, error) { return nil, nil }`
	compile := func(source string, release facts) facts {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "p.go", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		checked, err := new(types.Config).Check(module+"p", files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return describeAPI([]*types.Package{checked}, release)
	}
	release := compile(released, nil)
	for _, c := range []struct{ from, to, lost string }{
		{"loop", "Cycle", ""},
		{"name string", "path string", ""},
		{"Loops []loop", "First loop; Loops []loop", ""},
		{"func Run", "func run", "p.Run"},
		{"...int", "[]int", "p.Run"},
		{"= 3", "= 4", "p.Limit"},
		{"Line int", "Line int64", "<p.Report.Loops>.Line"},
		{"Inner *loop", "", "<p.Report.Loops>.Inner"},
		{"(loop) Title", "(*loop) Title", "<p.Report.Loops>.Title"},
		{"; Cache }", "; Cache Cache }", "p.Report.Cache"},
		{"Size int", "Size int; Ways []int", "p.Cache"},
		{"Take(n int)", "Take(n int); Close()", "p.Sink"},
	} {
		today := compile(strings.ReplaceAll(released, c.from, c.to), release)
		wantLost(t, c.from+" to "+c.to, release, today, c.lost)
	}
}

// An api describes packages as their callers see them, whatever lies behind.
//
// A type goes by its public name or alias. One that has none goes by the first member that leads to it,
// as <locate.Finding.Targets>. So types are free to move, and to be renamed.
type api struct {
	facts
	released map[string]bool // the subjects to describe; nil is all. Newer ones must not lend their names.
	names    map[*types.TypeName]string
	pending  []*types.Named // that have a name, and are yet to be described
}

func describeAPI(packages []*types.Package, release facts) facts {
	a := api{facts: facts{}, names: map[*types.TypeName]string{}}
	if release != nil {
		a.released = map[string]bool{}
		for fact := range release {
			a.released[subjectOf(fact)] = true
		}
	}
	objects := map[string]types.Object{}
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			subject := strings.TrimPrefix(p.Path(), module) + "." + name
			if a.wants(subject, name) {
				objects[subject] = p.Scope().Lookup(name)
			}
		}
	}
	subjects := slices.Sorted(maps.Keys(objects))
	for _, subject := range subjects {
		_, isType := objects[subject].(*types.TypeName)
		named, isNamed := types.Unalias(objects[subject].Type()).(*types.Named)
		if isType && isNamed {
			a.name(named, subject)
		}
	}
	for _, subject := range subjects {
		a.describeObject(subject, objects[subject])
	}
	for len(a.pending) > 0 {
		a.describeType(a.pending[0])
		a.pending = a.pending[1:]
	}
	return a.facts
}

func (a *api) wants(subject, name string) bool {
	return token.IsExported(name) && (a.released == nil || a.released[subject])
}

// name returns what a type goes by, which is the proposal if it is ours and has no name yet.
func (a *api) name(t *types.Named, proposal string) string {
	object := t.Obj()
	switch {
	case object.Pkg() == nil:
		return object.Name()
	case !strings.HasPrefix(object.Pkg().Path(), module):
		return object.Pkg().Path() + "." + object.Name()
	case a.names[object] == "":
		a.names[object] = proposal
		a.pending = append(a.pending, t.Origin())
	}
	return a.names[object]
}

func (a *api) describeObject(subject string, object types.Object) {
	spelled := a.spell(subject, object.Type())
	switch object := object.(type) {
	case *types.Const:
		a.add(subject, "const %s = %s", spelled, object.Val().ExactString())
	case *types.Var:
		a.add(subject, "var %s", spelled)
	case *types.Func:
		a.add(subject, "%s", spelled)
	case *types.TypeName:
		if spelled != subject {
			a.add(subject, "alias of %s", spelled)
		}
	}
}

func (a *api) describeType(t *types.Named) {
	name := a.names[t.Obj()]
	structure, isStruct := t.Underlying().(*types.Struct)
	if isStruct {
		a.add(name, "type struct")
		a.describeFields(name, structure)
	} else {
		a.add(name, "type %s", a.spell(name+".type", t.Underlying()))
	}
	if isStruct && types.Comparable(t) {
		a.add(name, "comparable")
	}
	ofValues := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		method := selection.Obj()
		subject := name + "." + method.Name()
		if !a.wants(subject, method.Name()) {
			continue
		}
		a.add(subject, "method %s", a.spell(subject, method.Type()))
		if ofValues.Lookup(nil, method.Name()) != nil {
			a.add(subject, "needs no pointer")
		}
	}
}

func (a *api) describeFields(name string, structure *types.Struct) {
	byName := func(x, y *types.Var) int { return strings.Compare(x.Name(), y.Name()) }
	for _, field := range slices.SortedFunc(structure.Fields(), byName) {
		subject := name + "." + field.Name()
		if !a.wants(subject, field.Name()) {
			continue
		}
		a.add(subject, "field %s", a.spell(subject, field.Type()))
		if field.Embedded() {
			a.add(subject, "embedded")
		}
	}
}
