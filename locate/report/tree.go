package report

// Location is where a function begins or a loop's statement stands.
type Location struct {
	File    string `json:"file,omitempty"`    // the base name of Path
	Path    string `json:"path,omitempty"`    // of the source file, if there is debug information
	Line    int    `json:"line,omitempty"`    // in that file, or 0
	Object  string `json:"object,omitempty"`  // the program or library, or "[generated]"
	Address Hex    `json:"address,omitempty"` // of the entry or header, in the object
	// Inlined lists the calls, outermost first, through which a loop was inlined into its function.
	Inlined []InlinedCall `json:"inlined,omitempty"`
}

// InlinedCall is a call that the compiler inlined.
type InlinedCall struct {
	Function string `json:"function"`       // that was called
	File     string `json:"file,omitempty"` // the base name of the file that holds the call
	Line     int    `json:"line,omitempty"` // of the call
}

// Kind tells functions from loops. For the kinds of finding, see [FlushReload].
type Kind string

// The kinds of node and step.
const (
	FunctionKind Kind = "function"
	LoopKind     Kind = "loop"
)

// Step is a function or loop on a call path.
type Step struct {
	Kind     Kind   `json:"kind"` // FunctionKind or LoopKind
	Name     string `json:"name"` // for a loop, of the function whose source holds it
	Location        // where it is
}

// Node is a function or loop in one context.
type Node struct {
	Step                // which function or loop it is
	Entries     Figure  `json:"entries,omitzero"`    // calls of a function, or starts of a loop
	Iterations  Figure  `json:"iterations,omitzero"` // runs of a loop's header
	Counts              // with all that lies beneath it
	Self        Counts  `json:"self,omitzero"`         // without that
	Recursive   bool    `json:"recursive,omitempty"`   // calls of it from beneath it are folded into it
	Irreducible bool    `json:"irreducible,omitempty"` // a loop with several ways in
	Findings    []int   `json:"findings,omitempty"`    // indices of those that name this node
	Omitted     int     `json:"omitted,omitempty"`     // light children left out of a very large tree
	Children    []*Node `json:"children"`              // heaviest first
}
