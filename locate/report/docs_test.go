package report_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

// docsOf returns what go doc shows of the package in a folder.
func docsOf(t *testing.T, dir string) *doc.Package {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	set := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(set, path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	docs, err := doc.NewFromFiles(set, files, dir)
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

func TestEveryFieldIsDocumented(t *testing.T) {
	for _, declared := range docsOf(t, ".").Types {
		fields, ok := declared.Decl.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType)
		if !ok {
			continue
		}
		for i, field := range fields.Fields.List {
			if field.Doc == nil && field.Comment == nil {
				t.Errorf("field %d of %s, %v, has no comment", i+1, declared.Name, field.Names)
			}
		}
	}
}

// Of an alias, go doc shows only the comment.
func TestAliasesDescribeEveryField(t *testing.T) {
	comments := map[string]string{}
	for _, declared := range docsOf(t, "..").Types {
		comments[declared.Name] = declared.Doc
	}
	for _, value := range []any{report.Report{}, report.Finding{}, report.Node{}, report.Alert{}} {
		aliased := reflect.TypeOf(value)
		for field := range aliased.Fields() {
			if !regexp.MustCompile(`(?m)^\t(\w+, )*` + field.Name + `\b`).MatchString(comments[aliased.Name()]) {
				t.Errorf("the comment of locate.%s does not list %s", aliased.Name(), field.Name)
			}
		}
	}
}

func TestEveryKindHasItsConstants(t *testing.T) {
	constants := func(dir string) map[string]ast.Expr {
		values := map[string]ast.Expr{}
		for _, group := range docsOf(t, dir).Consts {
			for _, spec := range group.Decl.Specs {
				value := spec.(*ast.ValueSpec)
				values[value.Names[0].Name] = value.Values[0]
			}
		}
		return values
	}
	names := map[string]string{} // by quoted value
	for name, value := range constants(".") {
		if literal, ok := value.(*ast.BasicLit); ok {
			names[literal.Value] = name
		}
	}
	inLocate := constants("..")
	for _, kind := range technique.Kinds() {
		name := names[strconv.Quote(string(kind))]
		if name == "" || inLocate[name] == nil {
			t.Errorf("%s lacks a constant in package report or in package locate", kind)
		}
	}
}

func TestCallersCanNameEveryType(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(reached reflect.Type) {
		if seen[reached] {
			return
		}
		seen[reached] = true
		if strings.Contains(reached.PkgPath(), "/internal/") {
			t.Errorf("%v is internal", reached)
		}
		for method := range reached.Methods() {
			visit(method.Type)
		}
		switch reached.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(reached.Elem())
		case reflect.Func:
			for result := range reached.Outs() {
				visit(result)
			}
		case reflect.Struct:
			visit(reflect.PointerTo(reached))
			for field := range reached.Fields() {
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[report.Report]())
	visit(reflect.TypeFor[report.Alert]())
	if !seen[reflect.TypeFor[report.Metric]()] {
		t.Error("the results of methods were not visited")
	}
}
