package scan

import "io"

// A Place is a file, or a member of an archive.
type Place struct {
	Path   string // of the file
	Member string // the path within it, through any archives between; "" for the file itself
}

func (p Place) String() string {
	if p.Member == "" {
		return p.Path
	}
	return p.Path + "/" + p.Member
}

// Printer turns the windows of one input after another into output.
type Printer interface {
	Sink
	// Begin starts an input, whose output goes to out.
	Begin(place Place, out io.Writer)
	// TakeWhole takes a hit on the name or the hash of the input, after any windows. It starts at 0 and
	// has no line. That of a hash ends at the size of what was hashed, and that of a name at 0.
	TakeWhole(hit Hit)
	// End finishes the input, and tells whether it counts as a match.
	End() (matched bool, err error)
}
