package report

import (
	"fmt"
	"path/filepath"
	"strconv"
)

// Number writes n with its thousands set apart.
func Number(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Plural writes a count and its noun.
func Plural(n uint64, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun[len(noun)-1] == 's':
		return Number(n) + " " + noun + "es"
	}
	return Number(n) + " " + noun + "s"
}

// Percent writes a fraction as a percentage.
func Percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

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

func (s Step) String() string {
	if s.Kind == LoopKind {
		return "loop " + s.Location.String()
	}
	return s.Name
}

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

// Title returns the name by which people know a kind of finding.
func (f *Finding) Title() string {
	switch f.Kind {
	case "flush+reload":
		return "Flush+Reload"
	case "flush+flush":
		return "Flush+Flush"
	case "prime+probe":
		return "Prime+Probe"
	case "evict+reload":
		return "Evict+Reload"
	case "hammer":
		return "Hammering"
	case MissHotspot:
		return "Miss hotspot"
	}
	return f.Kind
}

// Where names the loop, as in "the loop at spy.c:99 in attack_loop".
func (l *Loop) Where() string {
	if n := len(l.CallPath); n > 0 && l.CallPath[n-1].Kind != LoopKind {
		return l.Function + ", outside any loop"
	}
	return fmt.Sprintf("the loop at %v in %s", l.Location, l.Function)
}
