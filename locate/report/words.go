package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/words"
)

// String returns the file and line, or else the object and address.
func (l Location) String() string {
	switch {
	case l.Line > 0:
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	case l.Object != "":
		return filepath.Base(l.Object) + "+" + l.Address.String()
	}
	return ""
}

// String returns the name of a function, or the place of a loop.
func (s Step) String() string {
	if s.Kind == LoopKind {
		return "loop " + s.Location.String()
	}
	return s.Name
}

// String returns the symbol and its object, or else the object, with the offset.
func (t Target) String() string {
	if t.Symbol == "" {
		return t.Object + "+" + t.Offset.String()
	}
	return fmt.Sprintf("%s+%v in %s", t.Symbol, t.Offset, t.Object)
}

// Region names the variable or mapping, without the offset.
func (t Target) Region() string {
	if t.Symbol == "" {
		return t.Object
	}
	return t.Symbol + " in " + t.Object
}

// String puts the pattern in words.
func (p Pattern) String() string {
	switch {
	case p.Kind == "stride" && p.SetConflicts:
		return fmt.Sprintf("stride of %d bytes, with set conflicts", p.Stride)
	case p.Kind == "stride":
		return fmt.Sprintf("stride of %d bytes", p.Stride)
	case p.Kind == "set-conflicts":
		return "set conflicts"
	case p.Kind == "flushed":
		return "reloads of flushed lines"
	}
	return p.Kind
}

// Where names the loop, as in "the loop at spy.c:99 in attack_loop".
func (l *Loop) Where() string {
	if n := len(l.CallPath); n > 0 && l.CallPath[n-1].Kind != LoopKind {
		return l.Function + ", outside any loop"
	}
	return fmt.Sprintf("the loop at %v in %s", l.Location, l.Function)
}

// Subject names what was observed: a command, a file, or failing those the top of the tree.
func (r *Report) Subject() string {
	switch {
	case len(r.Command) > 0:
		return strings.Join(r.Command, " ")
	case r.Path == "" && r.Tree != nil:
		return r.Tree.Name
	}
	return r.Path
}

// Facts says in a few phrases how the program was observed and how it ended.
func (r *Report) Facts() []string {
	facts := []string{"engine " + r.Engine}
	switch {
	case r.Signal != "":
		facts = append(facts, "killed by "+r.Signal)
	case r.ExitStatus != nil:
		facts = append(facts, fmt.Sprintf("exit status %d", *r.ExitStatus))
	}
	if r.Processes > 1 {
		facts = append(facts, words.Plural(uint64(r.Processes), "process"))
	}
	if r.Threads > max(1, r.Processes) {
		facts = append(facts, words.Plural(uint64(r.Threads), "thread"))
	}
	if r.Seconds > 0 {
		facts = append(facts, fmt.Sprintf("%.2f s", r.Seconds))
	}
	return facts
}
