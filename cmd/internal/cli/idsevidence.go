package cli

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/ids"
)

// evidenceFlags say what to keep of the traffic, and what to look up in it.
type evidenceFlags struct{}

func (f *evidenceFlags) register(*pflag.FlagSet) {}

// apply fills in the options. The folder of the logs may be empty.
func (f *evidenceFlags) apply(*ids.Options, string, io.Writer) error { return nil }

func (f *evidenceFlags) close() error { return nil }
