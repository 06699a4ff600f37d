package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// The bounds that docs/ids.md states, beyond what the rules take.
const (
	firstSeconds = 2
	secondsPerMB = 2
	mostMB       = 300

	fullSize = 1_000_000 // and ten times that
)

// A usage is what a run of the program took.
type usage struct{ seconds, megabytes float64 }

// A judge tries finds on the real program, and prints a row for each.
type judge struct {
	startUp  usage
	failures int
	err      error
}

func newJudge() (*judge, error) {
	j := new(judge)
	var runs []usage
	for range 5 {
		runs = append(runs, j.run("empty", new(traffic.Capture).Pcap()))
	}
	j.startUp = slices.MinFunc(runs, func(a, b usage) int { return cmp.Compare(a.seconds, b.seconds) })
	fmt.Printf("start-up takes %.2f s and %.0f MB\n", j.startUp.seconds, j.startUp.megabytes)
	fmt.Printf("%-28s %19s %19s %19s\n", "", "1 MB, all open", "10 MB, all open", "10 MB, in turn")
	return j, j.err
}

// run keeps the capture, to be profiled. A direct child would inherit this process's peak of memory.
func (j *judge) run(name string, capture []byte) usage {
	const kibibyte = 1024
	path := filepath.Join(*out, name+".pcap")
	var report strings.Builder
	cmd := exec.Command("time", "--format=%U %S %M", *program, "ids", "--json", "-S", *rulesPath, "-r", path)
	cmd.Stderr = &report
	err := os.WriteFile(path, capture, 0o600)
	if err == nil {
		err = cmd.Run()
	}
	if err != nil {
		j.err = errors.Join(j.err, fmt.Errorf("%s: %w: %s", path, err, &report))
		return usage{}
	}
	var user, system, peak float64
	lines := slices.Collect(strings.Lines(report.String()))
	_, err = fmt.Sscan(lines[len(lines)-1], &user, &system, &peak)
	j.err = errors.Join(j.err, err)
	return usage{user + system - j.startUp.seconds, peak*kibibyte/1e6 - j.startUp.megabytes}
}

func (j *judge) try(name string, f find) {
	recipe, _ := json.Marshal(f.script) // it is plain data
	j.err = errors.Join(j.err, os.WriteFile(filepath.Join(*out, name+".json"), recipe, 0o600))
	fmt.Printf("%-28s", name)
	for i, trial := range []struct {
		size    int
		allOpen bool
	}{{fullSize, true}, {10 * fullSize, true}, {10 * fullSize, false}} {
		capture := f.play(trial.size, trial.allOpen)
		took := j.run(fmt.Sprint(name, "-", i), capture)
		mark := " "
		if took.seconds > firstSeconds+secondsPerMB*float64(len(capture))/1e6 || took.megabytes > mostMB {
			mark = "!"
			j.failures++
		}
		fmt.Printf(" %8.2f s %4.0f MB%s", took.seconds, took.megabytes, mark)
	}
	fmt.Println()
}

func (j *judge) tryWorst(name string, finds []find) {
	const tried = 5
	slices.SortFunc(finds, byCost)
	for rank, f := range finds[:min(len(finds), tried)] {
		j.try(fmt.Sprint(name, "-", rank+1), f)
	}
}
