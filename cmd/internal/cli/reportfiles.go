package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/locate"
)

// A reportFormat is a kind of file that a report can be written to.
type reportFormat struct {
	flag, usage string
	write       func(io.Writer, *locate.Report, locate.ViewOptions) error
}

var reportFormats = []reportFormat{
	{"json", "write the report as JSON to `FILE`, or with - to standard output", plainView(func(w io.Writer, r *locate.Report) error { return r.Write(w) })},
	{"html", "write a self-contained page to `FILE`", locate.WriteHTML},
	{"pprof", "write a profile for 'go tool pprof', with loops as frames, to `FILE`", locate.WritePprof},
	{"dot", "write the tree for Graphviz to `FILE`", locate.WriteDot},
	{"folded", "write folded stacks for flame graph tools to `FILE`", locate.WriteFolded},
	{"sarif", "write the findings for code scanning to `FILE`", plainView(writeSARIF)},
	{"signature", "write hex patterns of the attack loops, for 'scan --hex -f', to `FILE`", plainView(locate.WriteSignatures)},
	{"rule", "write rules of the attack loops, for 'ids' and Suricata, to `FILE`", plainView(locate.WriteRules)},
	{"yara-rule", "write YARA rules of the attack loops to `FILE`", plainView(locate.WriteYARA)},
}

// reportFiles are the files that a command was asked to write.
type reportFiles struct {
	paths []string // for each of reportFormats, or ""
	view  locate.ViewOptions
}

func (f *reportFiles) register(flags *pflag.FlagSet) {
	f.paths = make([]string, len(reportFormats))
	for i, format := range reportFormats {
		flags.StringVar(&f.paths[i], format.flag, "", format.usage)
	}
	flags.StringVar(&f.view.Metric, "metric", "", "weigh the pictures by this `COUNT`, such as misses, l1_misses, instructions or samples")
}

func formatIndex(flag string) int {
	return slices.IndexFunc(reportFormats, func(format reportFormat) bool { return format.flag == flag })
}

func (f reportFiles) takeStdout() bool { return slices.Contains(f.paths, "-") }

// check finds a path that cannot be written before a long run rather than after, and changes no file.
func (f reportFiles) check() error {
	flagOf := map[string]string{}
	for i, path := range f.paths {
		if path == "" {
			continue
		}
		flag := reportFormats[i].flag
		if other, taken := flagOf[filepath.Clean(path)]; taken {
			return fmt.Errorf("--%s and --%s both write to %s", other, flag, path)
		}
		flagOf[filepath.Clean(path)] = flag
		if err := checkWritable(path); err != nil {
			return fmt.Errorf("--%s: %w", flag, err)
		}
	}
	return f.view.Check()
}

func checkWritable(path string) error {
	info, err := os.Lstat(path)
	if path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // merely opening a pipe would disturb its reader
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if isNew {
		err = os.Remove(path)
	}
	return errors.Join(err, file.Close())
}

func (f reportFiles) write(cmd *cobra.Command, report *locate.Report) error {
	var errs []error
	for i, path := range f.paths {
		if path != "" {
			errs = append(errs, writeOutput(path, cmd.OutOrStdout(), func(w io.Writer) error { return reportFormats[i].write(w, report, f.view) }))
		}
	}
	for _, gap := range f.gaps(report) {
		printError(cmd.ErrOrStderr(), errors.New(gap))
	}
	return errors.Join(errs...)
}

// gaps says which attack loops the files lack. A loop without a rule has no signature either.
func (f reportFiles) gaps(report *locate.Report) []string {
	isWanted := func(flag string) bool { return f.paths[formatIndex(flag)] != "" }
	switch {
	case isWanted("signature"):
		return locate.SignatureGaps(report)
	case isWanted("rule"), isWanted("yara-rule"):
		return locate.RuleGaps(report)
	}
	return nil
}

// writeOutput has write fill the file at path, or stdout if that is "-".
func writeOutput(path string, stdout io.Writer, write func(io.Writer) error) (err error) {
	if path != "-" {
		file, createErr := os.Create(path)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		stdout = file
	}
	buffered := bufio.NewWriter(stdout)
	return errors.Join(write(buffered), buffered.Flush())
}
