// Package released holds what each release exported, accepted and printed as a subset of today's.
//
// Each folder of testdata lists a release, a fact a line. No list is ever edited. At a new release:
//
//	go test ./cmd/internal/released -record testdata/COMMIT
package released

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var record = flag.String("record", "", "write today's lists into this new `FOLDER`")

// facts are lines such as "ids.Options.Workers: field int". Each says something of a subject.
type facts map[string]bool

func (f facts) add(subject, format string, args ...any) {
	f[subject+": "+fmt.Sprintf(format, args...)] = true
}

func (f facts) sorted() []string { return slices.Sorted(maps.Keys(f)) }

// lostIn returns the facts that today lacks.
func (f facts) lostIn(today facts) []string {
	return slices.DeleteFunc(f.sorted(), func(fact string) bool { return today[fact] })
}

func subjectOf(fact string) string {
	subject, _, _ := strings.Cut(fact, ": ")
	return subject
}

// hold checks one list of every release. describe gives today's facts, for comparison with those of a
// release, or with nil for a list of their own.
func hold(t *testing.T, list string, describe func(release facts) facts) {
	if *record != "" {
		writeList(t, filepath.Join(*record, list), describe(nil))
		return
	}
	releases, err := os.ReadDir("testdata")
	if err != nil || len(releases) == 0 {
		t.Fatal("no release is listed: ", err)
	}
	for _, folder := range releases {
		release := readList(t, filepath.Join("testdata", folder.Name(), list))
		today := describe(release)
		for _, fact := range release.lostIn(today) {
			instead := slices.DeleteFunc(today.lostIn(release), func(other string) bool { return subjectOf(other) != subjectOf(fact) })
			t.Errorf("%s had %q; today has %q", folder.Name(), fact, instead)
		}
	}
}

func readList(t *testing.T, path string) facts {
	text, err := os.ReadFile(path)
	if err != nil || len(text) == 0 {
		t.Fatalf("%s is missing or empty: %v", path, err)
	}
	list := facts{}
	for line := range strings.Lines(string(text)) {
		list[strings.TrimSpace(line)] = true
	}
	return list
}

func writeList(t *testing.T, path string, list facts) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.WriteString(strings.Join(list.sorted(), "\n") + "\n")
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}

// wantLost checks that a change loses facts about the given subject, or none if that is empty.
func wantLost(t *testing.T, change string, release, today facts, subject string) {
	t.Helper()
	lost := release.lostIn(today)
	noticed := slices.ContainsFunc(lost, func(fact string) bool { return subjectOf(fact) == subject })
	if subject == "" && len(lost) > 0 || subject != "" && !noticed {
		t.Errorf("%s: lost %q, want %q", change, lost, subject)
	}
}
