package locate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
)

// inputFolder returns a folder with the files that testdata/programs.tsv expects.
func inputFolder(t *testing.T) string {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var words, numbers strings.Builder
	for range 10_000 {
		fmt.Fprintln(&words, strconv.FormatUint(random.Uint64N(1<<20), 16), strconv.FormatUint(random.Uint64(), 36))
		fmt.Fprintln(&numbers, random.IntN(1e6))
	}
	folder := t.TempDir()
	for name, text := range map[string]string{
		"words": words.String(), "numbers": numbers.String(),
		"hello.c": "int sum(int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }\n",
		"main.go": "package main\nfunc main(){for i:=range 3{println(i)}}\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestOrdinaryProgramsRunUnchanged(t *testing.T) {
	needsTracer(t)
	table, err := os.ReadFile(specimen.Path(t, "programs.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range strings.Split(strings.TrimSpace(string(table)), "\n") {
		fields := strings.Split(row, "\t")
		if strings.HasPrefix(row, "#") || testing.Short() && i > 6 {
			continue
		}
		t.Run(fields[0], func(t *testing.T) {
			t.Parallel()
			for program := range strings.SplitSeq(fields[1], ",") {
				testenv.Program(t, program)
			}
			native := exec.Command("sh", "-c", fields[2])
			native.Dir = inputFolder(t)
			want, _ := native.CombinedOutput() // some are meant to fail
			r, got := trace(t, locate.Options{Dir: native.Dir}, native.Args...)
			if got != string(want) {
				t.Errorf("traced, it writes\n%.300s\ninstead of\n%.300s", got, want)
			}
			if *r.ExitStatus != native.ProcessState.ExitCode() || r.Verdict == locate.Attack || r.Partial {
				t.Errorf("want exit status %d, and no attack:\n%s", native.ProcessState.ExitCode(), textOf(t, r))
			}
		})
	}
}

func TestMissesAgreeWithCachegrind(t *testing.T) {
	for name, command := range map[string]func(*testing.T) []string{
		"gzip":          func(*testing.T) []string { return []string{"gzip", "-c", "words"} },
		"sort":          func(*testing.T) []string { return []string{"sort", "--parallel=1", "words", "numbers"} },
		"pointer chase": func(t *testing.T) []string { return []string{specimen.Build(t, "lookalikes/pointer_chase.c", "-O2")} },
	} {
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); testing.Short() {
				t.Skip("slow")
			}
			args := command(t)
			peer := exec.Command(testenv.Program(t, "valgrind"), "--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=/dev/null",
				"--D1=32768,8,64", "--LL=2097152,16,64", "--log-file=log")
			peer.Args, peer.Dir = append(peer.Args, args...), inputFolder(t)
			if err := peer.Run(); err != nil {
				t.Fatal(err)
			}
			log, err := os.ReadFile(filepath.Join(peer.Dir, "log"))
			if err != nil {
				t.Fatal(err)
			}
			r, _ := trace(t, locate.Options{Dir: peer.Dir, Cache: "32K:8,2M:16", NoPrefetch: true}, args...)
			for label, got := range map[string]uint64{"D1": r.Cache.L1Misses.Value, "LLd": r.Cache.Misses.Value} {
				figure := regexp.MustCompile(label + ` +misses: +([\d,]+)`).FindSubmatch(log)
				if figure == nil {
					t.Fatalf("no %s misses in\n%s", label, log)
				}
				want, _ := strconv.ParseFloat(strings.ReplaceAll(string(figure[1]), ",", ""), 64)
				// Valgrind loads a library of its own, which costs some misses however long the run.
				const ownMisses = 200
				if difference := float64(got) - want; difference > want/50 || -difference > want/50+ownMisses {
					t.Errorf("%d %s misses, and Cachegrind has %.0f", got, label, want)
				}
			}
		})
	}
}
