package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
)

// A tally is the results so far.
type tally struct {
	builds, copies, unbuilt      int
	loops, withRule, withPattern int // of the originals
	pairs, missed                int // of a rule and a copy
	partedCopies                 int // pairs in which functions that a line of hex spans lie apart
	benignMatches                int
	faults                       int

	findings locate.Report // from all the builds
}

func (t *tally) fault(format string, args ...any) {
	t.faults++
	fmt.Printf(format+"\n", args...)
}

func (t *tally) print() {
	fmt.Printf("%d builds, in %d copies; %d others failed to build\n", t.builds, t.copies, t.unbuilt)
	fmt.Printf("%d attack loops: %d have a rule, and %d a line of hex\n", t.loops, t.withRule, t.withPattern)
	fmt.Printf("%d pairs of a rule and a copy: %d missed\n", t.pairs, t.missed)
	fmt.Printf("%d times a line of hex that spans functions missed a copy\n", t.partedCopies)
	fmt.Printf("%d matches in benign files\n", t.benignMatches)
}

// check takes rules from every copy by static analysis, and from a run of each specimen.
func (t *tally) check(b *build) error {
	err := b.make()
	if err != nil { // not every specimen is portable
		t.unbuilt++
		fmt.Printf("%s: does not build\n", b.name())
		return os.WriteFile(filepath.Join(b.folder, "build.log"), []byte(err.Error()), 0o666)
	}
	all, err := b.observe("--static", b.path(""))
	if err != nil {
		return err
	}
	for _, s := range b.specimens {
		ran, err := b.observeRun(s)
		if err != nil {
			return err
		}
		all.Findings = append(all.Findings, ran...)
	}
	all.Findings = slices.DeleteFunc(all.Findings, func(f locate.Finding) bool { return !f.IsAttack() })
	t.builds++
	t.countLoops(b, all.Findings)
	t.findings.Findings = append(t.findings.Findings, all.Findings...)
	return t.checkCopies(b, all)
}

func (b *build) observe(args ...string) (*locate.Report, error) {
	output, err := run(append([]string{*pinspot, "locate", "--json", "-"}, args...)...)
	if err != nil {
		return nil, err
	}
	if output == "" { // a sweep without a finding
		return &locate.Report{}, nil
	}
	return locate.ReadReport(strings.NewReader(output))
}

// observeRun traces a specimen, or else samples it, where the catalogue allows either.
func (b *build) observeRun(s specimen.Specimen) ([]locate.Finding, error) {
	const manyRounds = "30000000"
	mayRun := func(engine specimen.Engine) bool {
		outcome := s.ExceptionFor(engine, b.level).Outcome
		return b.compiler != "mingw" && outcome != specimen.NotRun && outcome != specimen.Misses
	}
	// The shell keeps the program's output out of the report.
	command := []string{"--", "sh", "-c", `exec "$0" "$@" >&2`, b.path(original)}
	switch {
	case mayRun(specimen.Trace):
		command = slices.Concat([]string{"--timeout", "30s"}, command, s.Args())
	case mayRun(specimen.Sample):
		command = slices.Concat([]string{"--engine", "sample", "--timeout", "1s"}, command, s.LongArgs(manyRounds))
	default:
		return nil, nil
	}
	r, err := b.observe(command...)
	if err != nil {
		return nil, err
	}
	return r.Findings, nil
}

func (t *tally) countLoops(b *build, findings []locate.Finding) {
	if len(findings) == 0 {
		fmt.Printf("%s: no engine finds its attack\n", b.name())
	}
	isCounted := map[uint64]bool{}
	for _, f := range findings {
		if len(f.Fragments) == 0 {
			t.fault("%s: no rule for %s of %s", b.name(), f.Where(), filepath.Base(f.Object))
		}
		isOfCopy := filepath.Dir(f.Object) == b.path("") && !strings.HasPrefix(filepath.Base(f.Object), original)
		if isOfCopy || isCounted[uint64(f.Address)] {
			continue
		}
		isCounted[uint64(f.Address)] = true
		t.loops++
		t.withRule += min(1, len(f.Fragments))
		t.withPattern += min(1, len(f.Signature))
	}
}

var ruleName = regexp.MustCompile(`(?m)^rule (\w+)`)

func writeRules(path string, r *locate.Report) (names []string, err error) {
	var text bytes.Buffer
	err = errors.Join(locate.WriteYARA(&text, r), os.WriteFile(path, text.Bytes(), 0o666))
	for _, match := range ruleName.FindAllStringSubmatch(text.String(), -1) {
		names = append(names, match[1])
	}
	return names, err
}

func (t *tally) checkCopies(b *build, r *locate.Report) error {
	rules := filepath.Join(b.folder, "rules.yar")
	names, err := writeRules(rules, r)
	if err != nil {
		return err
	}
	matches, err := run(*yara, "--fail-on-warnings", rules, b.path(""))
	if err != nil {
		return err
	}
	copies, err := filepath.Glob(b.path("*"))
	t.copies += len(copies)
	for _, path := range copies {
		for _, name := range names {
			t.pairs++
			if !strings.Contains(matches, name+" "+path+"\n") {
				t.missed++
				t.fault("%s: %s misses the copy %s", b.name(), name, filepath.Base(path))
			}
		}
		content, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr)
		for _, f := range r.Findings {
			switch {
			case bytes.Contains(content, f.Signature):
			case f.SignatureSpansFunctions:
				t.partedCopies++
			default:
				t.fault("%s: the line of hex for %s misses the copy %s", b.name(), f.Where(), filepath.Base(path))
			}
		}
	}
	return err
}

// scanBenign looks for all the rules at once, and then for all the lines of hex.
func (t *tally) scanBenign(scratch string, folders []string) error {
	rules, patterns := filepath.Join(scratch, "all.yar"), filepath.Join(scratch, "all.hex")
	var text bytes.Buffer
	_, err := writeRules(rules, &t.findings)
	err = errors.Join(err, locate.WriteSignatures(&text, &t.findings), os.WriteFile(patterns, text.Bytes(), 0o666))
	for _, folder := range folders {
		byRule, yaraErr := run(*yara, "--fail-on-warnings", "--recursive", "--no-follow-symlinks", rules, folder)
		byPattern, scanErr := run(*pinspot, "scan", "--hex", "-f", patterns, "-l", folder)
		const noMatch = 1
		status, _ := errors.AsType[*exec.ExitError](scanErr)
		if status != nil && status.ExitCode() == noMatch {
			scanErr = nil
		}
		err = errors.Join(err, yaraErr, scanErr)
		for match := range strings.Lines(byRule + byPattern) {
			t.benignMatches++
			t.fault("false alarm: %s", strings.TrimSpace(match))
		}
	}
	return err
}
