package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/executables"
	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

// captureFlags say which captures to read.
type captureFlags struct {
	paths     []string
	midstream bool

	passedOver input.Ledger
}

func (f *captureFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.paths, "read", "r", nil, "read a `CAPTURE`, a directory of them, or - for standard input")
	flags.BoolVar(&f.midstream, "midstream", false, "pick up TCP connections whose handshake, or one side, was not captured")
}

// warnTo returns the engine's Warn. It keeps what is passed over for printOmissions.
func (f *captureFlags) warnTo(w io.Writer) func(error) {
	return func(err error) {
		if omission, ok := errors.AsType[*ids.Omission](err); ok {
			f.passedOver.Add(omission.Name, omission.Cause)
		} else {
			printError(w, err)
		}
	}
}

func (f *captureFlags) read(ctx context.Context, engine *ids.Engine, stdin io.Reader, handle ids.Handler) (ids.Stats, error) {
	switch {
	case !slices.Contains(f.paths, input.Stdin):
		return engine.ReadFiles(ctx, f.paths, handle)
	case len(f.paths) > 1:
		return ids.Stats{}, errors.New("standard input cannot be read together with other captures")
	}
	return engine.Read(ctx, stdin, handle)
}

// survey returns the size of the captures, and whether there may be several. It fails if one is missing.
func (f *captureFlags) survey() (size int64, several bool, err error) {
	paths := slices.DeleteFunc(slices.Clone(f.paths), func(path string) bool { return path == input.Stdin })
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return 0, false, err
		}
	}
	several = len(paths) > 1 || slices.ContainsFunc(paths, isDirectory)
	return input.Size(paths, input.Options{Links: input.LinksToFiles}), several, nil
}

type idsFlags struct {
	captures captureFlags
	rules    ruleFlags
	logs     logFlags
	evidence evidenceFlags
	options  ids.Options
	backend  backend.Kind
	color    term.Color

	interfaces    interfaceList
	html, metrics string
	executables   executables.Flags
}

func (f *idsFlags) register(flags *pflag.FlagSet) {
	f.captures.register(flags)
	flags.VarP(&f.interfaces, "interface", "i", "capture live on `INTERFACE`; may be repeated")
	f.rules.register(flags)
	f.logs.register(flags)
	flags.StringVar(&f.html, "html", "", "write a self-contained page of a capture's alerts and files to `FILE`")
	f.evidence.register(flags)
	f.executables.Register(flags)
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at `ADDR`, such as 127.0.0.1:9917")
	flags.IntVarP(&f.options.Workers, "threads", "j", 0, "use `N` workers (default: one a core)")
	flags.Var(&f.backend, "backend", "where the prefilter runs: auto, cpu or gpu")
	flags.Var(&f.color, "color", "when to use colour: auto, always or never")
}

func (f *idsFlags) isLive() bool { return len(f.interfaces) > 0 }

// An interfaceList is a flag that may be repeated. An empty name, as from an unset variable, adds nothing.
type interfaceList []string

func (l *interfaceList) String() string { return strings.Join(*l, ", ") }
func (l *interfaceList) Type() string   { return "string" }

func (l *interfaceList) Set(name string) error {
	if name != "" {
		*l = append(*l, name)
	}
	return nil
}
