package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/executables"
	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/backend"
)

// captureFlags say which captures to read.
type captureFlags struct {
	paths     []string
	midstream bool
}

func (f *captureFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.paths, "read", "r", nil, "read a `CAPTURE`, a directory of them, or - for standard input")
	flags.BoolVar(&f.midstream, "midstream", false, "pick up TCP connections whose handshake was not captured")
}

func (f *captureFlags) read(ctx context.Context, engine *ids.Engine, stdin io.Reader, handle ids.Handler) (ids.Stats, error) {
	switch {
	case !slices.Contains(f.paths, "-"):
		return engine.ReadFiles(ctx, f.paths, handle)
	case len(f.paths) > 1:
		return ids.Stats{}, errors.New("standard input cannot be read together with other captures")
	}
	return engine.Read(ctx, stdin, handle)
}

// survey returns the size of the captures, and whether there may be several. It fails if one is missing.
func (f *captureFlags) survey() (size int64, several bool, err error) {
	for _, path := range f.paths {
		if path == "-" {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return 0, false, err
		}
		if several = several || info.IsDir() || len(f.paths) > 1; !info.IsDir() {
			size += info.Size()
			continue
		}
		_ = fs.WalkDir(os.DirFS(path), ".", func(_ string, entry fs.DirEntry, err error) error { // the run reports errors
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					size += info.Size()
				}
			}
			return nil
		})
	}
	return size, several, nil
}

type idsFlags struct {
	captures captureFlags
	rules    ruleFlags
	options  ids.Options
	backend  backend.Kind
	color    term.Color

	iface, logDir, metrics string
	json                   bool
	executables            executables.Flags
}

func (f *idsFlags) register(flags *pflag.FlagSet) {
	f.captures.register(flags)
	flags.StringVarP(&f.iface, "interface", "i", "", "capture live on `INTERFACE`")
	f.rules.register(flags)
	flags.StringVarP(&f.logDir, "log-dir", "l", "", "append to eve.json and fast.log in `DIR`")
	flags.BoolVar(&f.json, "json", false, "write EVE JSON to standard output")
	flags.StringSliceVar(&f.options.Log, "log", nil, "also log records of these `TYPES`: flow,dns,http,tls")
	f.executables.Register(flags)
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at `ADDR`, such as 127.0.0.1:9917")
	flags.IntVarP(&f.options.Workers, "threads", "j", 0, "use `N` workers (default: one a core)")
	flags.Var(&f.backend, "backend", "where the prefilter runs: auto, cpu or gpu")
	flags.Var(&f.color, "color", "when to use colour: auto, always or never")
}
