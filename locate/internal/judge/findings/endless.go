package findings

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

// An endless loop has no test, so debug information knows only the lines of its body. Its own line
// is in the source alone.
var (
	endlessStatement = regexp.MustCompile(`^\s*('\w+:\s*)?(for\s*\([^;]*;\s*;|while\s*\(\s*(1|true|TRUE)\s*\)|loop\s*(\{|$)|for\s*\{)`)
	loopStatement    = regexp.MustCompile(`\b(for|while|do|loop)\b`)
	wayOut           = regexp.MustCompile(`\b(if|switch|match|break|return|goto)\b`)
)

// statementLine returns the line of a loop's statement, given the one that debug information gives.
func (d *drawing) statementLine(loop *controlflow.Scope, given object.Frame) int {
	if !loop.IsLoop() || !loop.Graph.File.IsOnDisk() {
		return given.Line
	}
	lines, isRead := d.sources[given.File]
	if !isRead {
		lines = slices.Collect(strings.Lines(readSource(given.File)))
		d.sources[given.File] = lines
	}
	if given.Line > len(lines) {
		return given.Line
	}
	text := lines[given.Line-1]
	if hasExit(loop) && (loopStatement.MatchString(text) || !wayOut.MatchString(text)) {
		return given.Line
	}
	return endlessLoopAround(lines, given.Line)
}

func hasExit(loop *controlflow.Scope) bool {
	for block := range loop.Blocks() {
		if slices.ContainsFunc(block.Successors, func(to int32) bool { return !loop.Encloses(loop.Graph.Blocks[to].Scope) }) {
			return true
		}
	}
	return false
}

// endlessLoopAround goes outward from a line by indentation, up to the first loop. It returns that
// loop's line if it is endless, and otherwise the line itself.
func endlessLoopAround(lines []string, line int) int {
	if endlessStatement.MatchString(lines[line-1]) {
		return line
	}
	depth := indentation(lines[line-1])
	if strings.TrimSpace(lines[line-1]) == "{" {
		depth++ // it may stand level with its statement
	}
	for i := line - 2; i >= 0 && depth > 0; i-- {
		text := strings.TrimSpace(lines[i])
		isFiller := text == "" || text == "{" || strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//") || strings.HasSuffix(text, ":")
		if isFiller || indentation(lines[i]) >= depth {
			continue
		}
		if endlessStatement.MatchString(text) {
			return i + 1
		}
		if loopStatement.MatchString(text) {
			break
		}
		depth = indentation(lines[i])
	}
	return line
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
