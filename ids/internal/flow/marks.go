package flow

import (
	"unique"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// Marks is what rules have noted about a flow. Detection alone touches it.
type Marks struct {
	Variables []Variable
	Account   limit.Account
	Passed    bool // a pass rule has exempted the flow
	Alerted   bool
	Reported  bool // the stage after the workers may hold state for it
}

// A Variable is a flowbit, which is set if it is there, a flowint or a text.
type Variable struct {
	Name  unique.Handle[string]
	Text  string
	Value uint32
}
