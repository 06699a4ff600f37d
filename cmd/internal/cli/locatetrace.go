package cli

import "github.com/spf13/pflag"

func addTraceFlags(c *locateCommand, flags *pflag.FlagSet) {
	flags.BoolVar(&c.options.Libraries, "libraries", false, "show the functions and loops of system libraries, rather than fold them into their callers")
	flags.StringVar(&c.options.Cache, "cache", "", "simulate these `LEVELS` of SIZE:WAYS, such as 32K:8,1M:16,32M:16 (default: this machine's)")
	flags.BoolVar(&c.options.NoPrefetch, "no-prefetch", false, "simulate no prefetcher, so that every miss counts against its loop")
}
