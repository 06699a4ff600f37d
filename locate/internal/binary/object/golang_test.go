package object_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

// This is how the table is found in a Windows program and in a dump too.
func TestGoTableIsFoundWithoutSections(t *testing.T) {
	content := read(t, specimen.Build(t, "attacks/go_flush_reload", "-s"))
	whole, bare := parse(t, content), parse(t, editELF(t, content, func(e *elfEditor) { e.header.Shoff = 0 }))
	loop := function(t, whole, "main.probe").Start
	if !bare.IsGo() || !slices.Equal(bare.Functions(), whole.Functions()) || !slices.Equal(bare.Frames(loop), whole.Frames(loop)) {
		t.Errorf("got %d functions and %v, want %d and %v", len(bare.Functions()), bare.Frames(loop), len(whole.Functions()), whole.Frames(loop))
	}
}

type goTables struct {
	object.NoTables
	table []byte
}

func (g goTables) GoLineTable() ([]byte, uint64, error) { return g.table, 0, nil }

func FuzzGoTable(f *testing.F) {
	const header = "\xf1\xff\xff\xff\x00\x00\x01\x08" + "\x01\x00\x00\x00\x00\x00\x00\x00"
	f.Add(append([]byte(header), make([]byte, 256)...))
	f.Fuzz(func(t *testing.T, table []byte) {
		size := uint64(len(table))
		image := object.Image{
			Segments: object.Segments{{Content: bytes.NewReader(table), FileSize: size, MemorySize: size, IsExecutable: true}},
			Tables:   goTables{table: table},
		}
		exercise(t, len(table), func() (*object.File, error) {
			return object.Load("fuzzed", func(*object.File) (object.Image, error) { return image, nil })
		})
	})
}
