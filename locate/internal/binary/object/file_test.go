package object_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

const source = "structure/loops.c"

func build(t testing.TB, flags ...string) (image []byte, file *object.File) {
	image, err := os.ReadFile(specimen.Build(t, source, flags...))
	if err != nil {
		t.Fatal(err)
	}
	return image, parse(t, image)
}

func parse(t testing.TB, image []byte) *object.File {
	file, err := object.NewFile(bytes.NewReader(image), "loops")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func sectionsOf(t *testing.T, image []byte) *elf.File {
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func function(t *testing.T, file *object.File, name string) object.Function {
	i := slices.IndexFunc(file.Functions(), func(f object.Function) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf("no function %s", name)
	}
	return file.Functions()[i]
}

func TestInlinedFrames(t *testing.T) {
	for _, flags := range []string{"-gdwarf-4", "-gdwarf-5", "-g -gz", "-g -Wl,--compress-debug-sections=zstd"} {
		_, file := build(t, strings.Fields(flags+" -O2")...)
		inliner, found := function(t, file, "inliner"), false
		for addr := inliner.Start; addr < inliner.End; addr++ {
			frames := file.Frames(addr)
			found = found || len(frames) == 2 && frames[0].Function == "inliner" && frames[1].Function == "inlined" &&
				filepath.Base(frames[1].File) == "loops.c" && frames[1].Line == specimen.Line(t, source, "inlined")
		}
		if !found {
			t.Errorf("%s: no instruction of inliner comes from the inlined loop", flags)
		}
	}
}

func TestSeparateDebugFile(t *testing.T) {
	path := specimen.Build(t, source, specimen.Optimised...)
	for _, args := range [][]string{{"--only-keep-debug", path, path + ".debug"}, {"--strip-all", "--add-gnu-debuglink=" + path + ".debug", path}} {
		if output, err := exec.Command(testenv.Program(t, "objcopy"), args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	firstLine := func() (int, []string) {
		file, err := object.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = file.Close() }()
		last := file.Functions()[len(file.Functions())-2]
		for _, f := range file.Functions() {
			if f.Name == "nested" {
				last = f
			}
		}
		return file.Frames(last.Start)[0].Line, file.Warnings()
	}
	if line, warnings := firstLine(); line == 0 || warnings != nil {
		t.Errorf("got line %d and warnings %q", line, warnings)
	}
	if err := os.Rename(specimen.Build(t, source, specimen.Unoptimised...), path+".debug"); err != nil {
		t.Fatal(err)
	}
	if line, warnings := firstLine(); line != 0 || len(warnings) != 1 {
		t.Errorf("with another build's debug file, got line %d and warnings %q", line, warnings)
	}
}

func TestDamageCostsOnlyNames(t *testing.T) {
	image, whole := build(t, specimen.Optimised...)
	nested := function(t, whole, "nested")
	const sectionTableOffset = 40
	damage := map[string]object.Range{"section headers": {Start: sectionTableOffset, End: sectionTableOffset + 8}}
	for _, name := range []string{".debug_info", ".debug_abbrev", ".debug_line", ".eh_frame"} {
		section := sectionsOf(t, image).Section(name)
		damage[name] = object.Range{Start: section.Offset, End: section.Offset + section.Size}
	}
	for name, where := range damage {
		damaged := bytes.Clone(image)
		copy(damaged[where.Start:where.End], bytes.Repeat([]byte{0x7f}, len(image)))
		file := parse(t, damaged)
		file.Frames(nested.Start)
		if got := file.FunctionAt(nested.Start); got == nil || got.Range != nested.Range {
			t.Errorf("damaged %s: got function %v, want %v", name, got, nested)
		}
		if len(file.Warnings()) == 0 {
			t.Errorf("damaged %s: no warning", name)
		}
	}
}

func TestCheckHeader(t *testing.T) {
	header := func(class elf.Class, machine elf.Machine) string {
		return elf.ELFMAG + string([]byte{byte(class), 1}) + strings.Repeat("\x00", 12) + string([]byte{byte(machine), 0})
	}
	for _, c := range []struct {
		header, message string
		want            error
	}{
		{"", "not an ELF", object.ErrNotELF},
		{"#!/bin/sh\n", "not an ELF", object.ErrNotELF},
		{header(elf.ELFCLASS32, elf.EM_386), "32-bit", object.ErrForeign},
		{header(elf.ELFCLASS64, elf.EM_AARCH64), "AArch64", object.ErrForeign},
	} {
		if err := object.CheckHeader(strings.NewReader(c.header)); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%q: got %v", c.header, err)
		}
	}
}

func TestReadable(t *testing.T) {
	for linked, want := range map[string]string{
		"probe.constprop.0.isra.0":                   "probe",
		"_ZN7channel8Receiver5probeEv.cold":          "channel::Receiver::probe",
		"_ZN3spy5probe17h0123456789abcdefE":          "spy::probe",
		"_RNvCs15kBYyAo9fc_7mycrate7example":         "mycrate::example",
		"main.(*receiver).probe":                     "main.(*receiver).probe",
		"_ZN3spy5probe17h0123456789abcdefE.llvm.123": "spy::probe",
	} {
		if got := object.Readable(linked); got != want {
			t.Errorf("Readable(%q) = %q, want %q", linked, got, want)
		}
	}
}
