package eve

import (
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/flow"
)

// Variables are those that rules have set on a flow or a packet.
type Variables struct{}

// variablesOf returns nil if there are none.
func variablesOf(*flow.Inspection) *Variables { return nil }

// addMatch adds what one match has captured or looked up to its alert.
func (r *Record) addMatch(*detect.Location) {}
