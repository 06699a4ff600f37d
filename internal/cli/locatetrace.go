package cli

import "github.com/spf13/pflag"

func addTraceFlags(c *locateCommand, flags *pflag.FlagSet) {
	flags.BoolVar(&c.options.Libraries, "libraries", false, "show the functions and loops of system libraries, rather than fold them into their callers")
}
