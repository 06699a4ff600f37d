package specimen

import (
	"os"
	"path"
	"regexp"
	"slices"
	"testing"
)

func TestCatalogueHasEverySpecimen(t *testing.T) {
	definition := regexp.MustCompile(`(?m)^(?:void|CASE) (\w+)\(`)
	for _, dir := range []string{"attacks", "lookalikes", "variations", "shapes", "sampled", "servers", "halves"} {
		entries, err := os.ReadDir(Path(t, dir))
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			source := path.Join(dir, entry.Name())
			rows := slices.DeleteFunc(slices.Clone(Catalogue), func(s Specimen) bool { return s.Source != source })
			if len(rows) == 0 && path.Ext(source) != ".h" {
				t.Errorf("%s has no row", source)
			}
			if len(rows) == 0 || rows[0].Case == "" {
				continue
			}
			text, err := os.ReadFile(Path(t, source))
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range definition.FindAllStringSubmatch(string(text), -1) {
				if !slices.ContainsFunc(rows, func(s Specimen) bool { return s.Case == match[1] }) {
					t.Errorf("%s of %s has no row", match[1], source)
				}
			}
		}
	}
}

func TestEveryExceptionHasAReason(t *testing.T) {
	names := map[string]bool{}
	for _, s := range Catalogue {
		if names[s.Name()] {
			t.Errorf("%s has two rows", s.Name())
		}
		names[s.Name()] = true
		for _, e := range s.Exceptions {
			if e.Why == "" {
				t.Errorf("%s: %s falls short without a reason", s.Name(), e.Engine)
			}
			if e.ByChance && e.Engine != Sample {
				t.Errorf("%s: %s owes nothing to chance", s.Name(), e.Engine)
			}
		}
	}
}
