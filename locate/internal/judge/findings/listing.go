package findings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	maxListedInstructions = 400
	maxListedLines        = 60
	maxSourceLineLength   = 200
	maxSourceSize         = 64 << 20
)

// list returns the source and the instructions of a loop, each with what is charged to it.
func list(l *loop, at report.Location) ([]report.SourceLine, []report.Instruction) {
	file := l.scope.Graph.File
	name := func(uint64) string { return "" }
	if file != nil {
		name = file.Describe
	}
	byAddress := map[uint64]report.Charge{}
	byLine := map[int]report.Charge{}
	for _, site := range l.sites {
		if site.Instruction.File == file {
			addr := site.Instruction.Addr
			line := lineIn(file, addr, at)
			byAddress[addr] = withSite(byAddress[addr], site)
			byLine[line] = withSite(byLine[line], site)
		}
	}

	var instructions []report.Instruction
	lastLine := at.Line
	for block := range l.scope.Blocks() {
		for in, code := range block.Instructions() {
			if len(instructions) == maxListedInstructions {
				break
			}
			line := lineIn(file, in.Addr, at)
			if line < at.Line+maxListedLines {
				lastLine = max(lastLine, line)
			}
			instructions = append(instructions, report.Instruction{
				Address: report.Hex(in.Addr),
				Text:    instructionText(file, in, code, name),
				Line:    line,
				Role:    role(in),
				Charge:  byAddress[in.Addr],
			})
		}
	}
	if file == nil || !file.IsOnDisk() {
		return nil, instructions
	}
	return sourceLines(at, lastLine, byLine), instructions
}

func instructionText(file *object.File, in *x86.Inst, code []byte, name func(uint64) string) string {
	if file != nil && in.Flow == x86.Call && file.IsStub(in.Target) {
		name = func(uint64) string { return object.Readable(file.Callee(in)) }
	}
	return in.Text(code, name)
}

func withSite(charge report.Charge, site profile.Site) report.Charge {
	charge.L1Misses += site.Misses.First
	charge.Misses += site.Misses.Last
	charge.Samples += site.Samples
	return charge
}

func role(in *x86.Inst) string {
	switch in.Class {
	case x86.Flush, x86.WriteBack:
		return "flush"
	case x86.Timer:
		return "timer"
	}
	return ""
}

// lineIn returns the line of an instruction in the function whose source holds the loop, or 0.
func lineIn(file *object.File, addr uint64, at report.Location) int {
	if file == nil || at.Line == 0 {
		return 0
	}
	frames := file.Frames(addr)
	depth := len(at.Inlined)
	if depth < len(frames) && frames[depth].File == at.Path {
		return frames[depth].Line
	}
	return 0
}

func sourceLines(at report.Location, last int, charges map[int]report.Charge) (listed []report.SourceLine) {
	number := 0
	for text := range strings.Lines(readSource(at.Path)) {
		number++
		if at.Line-1 <= number && number <= last+1 {
			text = strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), "\r\n")
			text = text[:min(len(text), maxSourceLineLength)]
			listed = append(listed, report.SourceLine{Line: number, Text: text, Charge: charges[number]})
		}
	}
	return listed
}

var sourceExtensions = strings.Fields(
	".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .inc .inl .tcc .go .rs .s .asm .zig .d .f .f90 .m .swift .nim .adb .pas")

// readSource returns "" unless path is plainly a source file. The path comes from the program under
// analysis, which must not be able to copy any file that it likes into a report.
func readSource(path string) string {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || !slices.Contains(sourceExtensions, strings.ToLower(filepath.Ext(path))) {
		return ""
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return ""
	}
	text, _ := os.ReadFile(path) // without source, the report shows the disassembly
	return string(text)
}
