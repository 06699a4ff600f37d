// Package term decides how to speak to a terminal: whether there is one, whether to use colour,
// and how to show progress.
package term

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Color is the value of a --color flag. The zero value is auto.
type Color int

// When to use colour.
const (
	ColorAuto Color = iota
	ColorAlways
	ColorNever
)

// Enabled reports whether output to w should be in colour. NO_COLOR turns auto off, and yields to
// an explicit always.
func (c Color) Enabled(w io.Writer) bool {
	if c != ColorAuto {
		return c == ColorAlways
	}
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(w)
}

func (c Color) String() string { return [...]string{"auto", "always", "never"}[c] }

// Set implements pflag.Value.
func (c *Color) Set(when string) error {
	switch when {
	case "auto":
		*c = ColorAuto
	case "always", "ansi":
		*c = ColorAlways
	case "never":
		*c = ColorNever
	default:
		return errors.New("want auto, always or never")
	}
	return nil
}

// Type implements pflag.Value.
func (Color) Type() string { return "WHEN" }
