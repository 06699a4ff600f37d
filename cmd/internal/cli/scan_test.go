package cli

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// TestScanAgreesWithRipgrep compares output and exit status on seeded random files and flags.
func TestScanAgreesWithRipgrep(t *testing.T) {
	rg := testenv.Program(t, "rg")
	var major int
	if version, err := exec.Command(rg, "--version").Output(); err != nil {
		t.Fatal(err)
	} else if _, err := fmt.Sscanf(string(version), "ripgrep %d", &major); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	cases := 400
	if testing.Short() {
		cases = 50
	}
	for seed := range cases {
		c := scanCase{rand.New(rand.NewPCG(uint64(seed), 0)), major < 14}
		c.writeFiles(t)
		args := c.arguments(t)

		peer := exec.Command(rg, append([]string{"--no-config", "-F", "-a", "-uu", "--sort=path"}, args...)...)
		want, _ := peer.Output() // the status is compared below
		got, status := runScanCommand(t, args)
		if !bytes.Equal(got, want) || status != peer.ProcessState.ExitCode() {
			t.Fatalf("seed %d: %q\nexit %d:\n%q\nripgrep exits %d:\n%q", seed, args, status, got, peer.ProcessState.ExitCode(), want)
		}
	}
}

func runScanCommand(t *testing.T, args []string) (stdout []byte, status int) {
	var out bytes.Buffer
	root := NewRootCommand()
	root.SetArgs(append([]string{"scan", "--backend=cpu"}, args...))
	root.SetOut(&out)
	root.SetErr(new(bytes.Buffer))
	err := root.Execute()
	code, isStatus := errors.AsType[exitStatus](err)
	if err != nil && !isStatus {
		t.Fatalf("%q: %v", args, err)
	}
	return out.Bytes(), int(code)
}

type scanCase struct {
	*rand.Rand
	oldPeer bool // ripgrep 14 mended -w, -x, -c -o and more, and scan follows it
}

func (c scanCase) oneOf(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c scanCase) text(parts int, extra ...string) string {
	var text strings.Builder
	for range parts {
		text.WriteString(c.oneOf(append(extra, "a", "a", "a", "b", "ab", "A", " ", " ", "-", "_", "é", "É", "σ", "ς", "€")...))
	}
	return text.String()
}

func (c scanCase) writeFiles(t *testing.T) {
	for _, name := range []string{"one.log", "d/two.log", "d/.three", "d/sub/four.txt", "d/sub/deep/five.LOG"} {
		content := c.oneOf("", "", "\ufeff") + c.text(c.IntN(100), "\n", "\n", "\n", "\r\n")
		if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(content), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
}

func (c scanCase) arguments(t *testing.T) (args []string) {
	for range 1 + c.IntN(3) {
		args = append(args, "-e", c.text(1+c.IntN(3)))
	}
	groups := [][]string{
		{"-i", "-S", "-i -s"}, {"-n", "-n -N"}, {"-b"}, {"-H", "-I"}, {"--heading"}, {"-0"},
		{"-c", "-l", "-q", "--files-without-match", "-c --include-zero", "--count-matches"},
		{"-g *.log", "-g !sub", "-g d/**/f* -g !*.LOG", "--iglob *.log", "-g !d/sub/**", "-g *.{txt,log}", "-g !/d/.*", "-g !deep/"},
		{"--max-depth=1", "--max-depth=2"}, {"-j1", "-j3"},
	}
	if c.IntN(10) == 0 { // an empty pattern has no match to show
		if os.WriteFile("list", []byte(c.text(2)+"\n\n"), 0o600) != nil {
			t.Fatal("cannot write the list")
		}
		args = append(args, "-f", "list")
		groups[6] = groups[6][:5]
	} else {
		groups = append(groups, []string{"-o"}, []string{"--color=always"}, []string{"--column"})
	}
	if c.oldPeer {
		groups = append(groups, []string{"-m1", "-m2"})
	} else {
		groups = append(groups, []string{"-w", "-w", "-x"}, []string{"-v"}, []string{"-m1", "-m2"}, []string{"-A1", "-B2", "-C1", "-A0 -C2"})
	}
	for _, group := range groups {
		if c.IntN(4) == 0 {
			args = append(args, strings.Fields(c.oneOf(group...))...)
		}
	}
	has := func(flag string) bool { return slices.Contains(args, flag) }
	if (has("-c") || has("--count-matches") || has("-v")) && (has("-m1") || has("-m2")) || has("-v") && has("-o") {
		args = append(args, "-A0", "-B0") // with context, these are departures that docs/scan.md lists
	}
	return slices.Concat(args, strings.Fields(c.oneOf("one.log", "d", ".", "./d/", "one.log d/two.log", "d missing one.log")))
}
