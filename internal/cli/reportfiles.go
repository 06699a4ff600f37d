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

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/locate"
)

// A reportFormat is a kind of file that a report can be written to.
type reportFormat struct {
	flag, usage string
	write       func(io.Writer, *locate.Report) error
}

var reportFormats = []reportFormat{
	{"json", "write the report as JSON to `FILE`, or with - to standard output", func(w io.Writer, r *locate.Report) error { return r.Write(w) }},
	{"sarif", "write the findings for code scanning to `FILE`", writeSARIF},
}

// reportFiles holds the path asked for in each of reportFormats, or "".
type reportFiles []string

func (f *reportFiles) register(flags *pflag.FlagSet) {
	*f = make(reportFiles, len(reportFormats))
	for i, format := range reportFormats {
		flags.StringVar(&(*f)[i], format.flag, "", format.usage)
	}
}

func (f reportFiles) takeStdout() bool { return slices.Contains(f, "-") }

// check finds a path that cannot be written before a long run rather than after, and changes no file.
func (f reportFiles) check() error {
	flagOf := map[string]string{}
	for i, path := range f {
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
	return nil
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

func (f reportFiles) write(stdout io.Writer, report *locate.Report) error {
	var errs []error
	for i, path := range f {
		if path != "" {
			errs = append(errs, writeOutput(path, stdout, func(w io.Writer) error { return reportFormats[i].write(w, report) }))
		}
	}
	return errors.Join(errs...)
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
