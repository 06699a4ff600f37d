package shape

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Clock reports whether the function with a linked name tells the time. It returns what a report
// calls it, and the argument that points to the result, or NoReg if that is returned.
func Clock(linked string) (name string, result x86.Reg, ok bool) {
	if c := clockNamed(linked); c != nil {
		return c.name, c.result, true
	}
	return "", x86.NoReg, false
}

// FillsMemory reports whether a library function writes where its first argument points.
func FillsMemory(linked string) bool { return fillsMemory(linked) }
