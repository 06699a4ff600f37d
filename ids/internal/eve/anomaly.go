package eve

import "github.com/pinspot/pinspot/ids/internal/flow"

// An Anomaly is an event that a decoder, the stream or a parser has raised.
type Anomaly struct{}

// Anomalies returns a record for each event that is new in an inspection.
func Anomalies(Origin, *flow.Inspection) []*Record { return nil }
