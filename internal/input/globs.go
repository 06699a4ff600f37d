package input

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs choose files as ripgrep's --glob does. The syntax is that of a .gitignore file in the
// working directory, except that a glob includes and a glob with ! excludes. The last one that
// matches decides. If any includes, a file that matches none is left out.
type Globs struct {
	globs    []glob
	includes bool
	base     string // the working directory, with its final slash
}

type glob struct {
	pattern                                     string
	excludes, nameOnly, directoryOnly, foldCase bool
}

// Add appends a glob.
func (g *Globs) Add(pattern string, ignoreCase bool) error {
	text, excludes := strings.CutPrefix(pattern, "!")
	text, directoryOnly := strings.CutSuffix(text, "/")
	nameOnly := !strings.Contains(text, "/")
	text = strings.TrimPrefix(text, "/")
	if strings.HasSuffix(text, "/**") {
		text += "/*" // what is in the directory, and not the directory
	}
	if !doublestar.ValidatePattern(text) {
		return fmt.Errorf("bad glob %q: a bracket or a brace is not closed", pattern)
	}
	if ignoreCase {
		text = strings.ToLower(text)
	}
	if directory, err := os.Getwd(); err == nil {
		g.base = strings.TrimSuffix(directory, "/") + "/"
	}
	g.globs = append(g.globs, glob{text, excludes, nameOnly, directoryOnly, ignoreCase})
	g.includes = g.includes || !excludes
	return nil
}

// Allow reports whether a walk should take path. Nil Globs allow everything.
func (g *Globs) Allow(path string, isDirectory bool) bool {
	if g == nil {
		return true
	}
	path = strings.TrimPrefix(strings.TrimPrefix(path, "./"), g.base)
	for _, glob := range slices.Backward(g.globs) {
		if glob.matches(path, isDirectory) {
			return !glob.excludes
		}
	}
	return isDirectory || !g.includes
}

func (g glob) matches(path string, isDirectory bool) bool {
	if g.nameOnly {
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	if g.foldCase {
		path = strings.ToLower(path)
	}
	return (isDirectory || !g.directoryOnly) && doublestar.MatchUnvalidated(g.pattern, path)
}
