// Signatures checks the rules that pinspot writes for the attacks of the catalogue. Each must find
// every stripped and relinked copy of its program, and nothing in the folders that are named.
//
//	go run ./bench/signatures -cc gcc,clang /usr
//
// It runs in the repository's root, and needs bin/pinspot, yara, lld and gold. The exit status is 1 if
// a loop has no rule, or a rule misses a copy or matches a benign file.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var (
	pinspot   = flag.String("pinspot", "bin/pinspot", "the `program` under test")
	yara      = flag.String("yara", "yara", "YARA's `program`")
	compilers = flag.String("cc", "gcc", "the C `compilers`, separated by commas: gcc, clang or mingw")
	moreFlags = flag.String("cflags", "", "further `flags` of the C compiler, such as -fPIC -fno-plt")
	only      = flag.String("only", "", "check only the sources whose names hold this `text`")
	also      = flag.String("also", "", "further `sources` under locate/testdata, separated by commas, which are never run")
	kept      = flag.String("keep", "", "work in this `folder`, and leave the programs and rules there")
)

func main() {
	flag.Parse()
	faults, err := checkAll(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	if faults > 0 {
		os.Exit(1)
	}
}

func checkAll(benignFolders []string) (faults int, err error) {
	folder := *kept
	if folder == "" {
		folder, err = os.MkdirTemp("", "signatures")
		if err != nil {
			return 0, err
		}
		defer os.RemoveAll(folder) //nolint:errcheck // only scratch
	}
	var t tally
	for _, b := range builds(strings.Split(*compilers, ",")) {
		b.folder, err = filepath.Abs(filepath.Join(folder, strings.NewReplacer("/", "_", " ", "_").Replace(b.name())))
		if err == nil {
			err = t.check(b)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", b.name(), err)
		}
	}
	err = t.scanBenign(folder, benignFolders)
	t.print()
	return t.faults, err
}

// run returns what a command prints. Its complaints count only if it fails.
func run(command ...string) (string, error) {
	output, err := exec.Command(command[0], command[1:]...).Output()
	failure, isFailure := errors.AsType[*exec.ExitError](err)
	if isFailure {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, failure.Stderr)
	}
	return string(output), err
}
