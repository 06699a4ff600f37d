package object_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

func TestAbsurdCompressionCostsOnlyNames(t *testing.T) {
	content, err := os.ReadFile(specimen.Build(t, "shapes/plain_hammer.c", "-g3", "-gz"))
	if err != nil {
		t.Fatal(err)
	}
	honest, err := object.NewFile(bytes.NewReader(content), "honest")
	if err != nil || len(honest.Warnings()) > 0 {
		t.Fatalf("got %v, %q", err, honest.Warnings())
	}
	for _, section := range sectionsOf(t, content).Sections {
		if section.Flags&elf.SHF_COMPRESSED != 0 {
			binary.LittleEndian.PutUint64(content[section.Offset+8:], 1<<30)
		}
	}
	bomb, err := object.NewFile(bytes.NewReader(content), "bomb")
	if err != nil {
		t.Fatal(err)
	}
	frames := bomb.Frames(function(t, bomb, "main").Start)
	if frames[0].Function != "main" || !strings.Contains(strings.Join(bomb.Warnings(), ""), "claims to hold") {
		t.Errorf("got %v, %q", frames, bomb.Warnings())
	}
}
