package object_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

func TestOnlyItsLoaderKnowsELF(t *testing.T) {
	root := testenv.Root(t)
	loader := filepath.Join(root, "locate", "internal", "binary", "object", "elf")
	launcher := filepath.Join(root, "locate", "internal", "process", "launch") // reads Pinspot's own executable
	importers := 0
	check := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, imported := range source.Imports {
			if imported.Path.Value != `"debug/elf"` {
				continue
			}
			importers++
			if !strings.HasPrefix(path, loader) && !strings.HasPrefix(path, launcher) {
				t.Errorf("%s imports debug/elf", path)
			}
		}
		return nil
	}
	for _, folder := range []string{"locate", "cmd"} {
		if err := filepath.WalkDir(filepath.Join(root, folder), check); err != nil {
			t.Fatal(err)
		}
	}
	if importers == 0 {
		t.Error("the loader was not found")
	}
}
