package ids_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// enterUntidyDirectory makes d, with files of the given names and all else that a directory may hold.
func enterUntidyDirectory(t *testing.T, content []byte, names ...string) {
	t.Chdir(t.TempDir())
	errs := []error{os.MkdirAll("d/sub", 0o700), os.Symlink("sub", "d/latest"), os.WriteFile("d/notes.txt", []byte("text"), 0o600)}
	for _, name := range names {
		errs = append(errs, os.WriteFile(name, content, 0o600))
	}
	if err := errors.Join(append(errs, syscall.Mkfifo("d/pipe.rules", 0o600))...); err != nil {
		t.Fatal(err)
	}
}

const anyDatagram = `alert udp any any -> any any (content:"x"; sid:1;)`

func TestADirectoryOfCapturesIsAccountedFor(t *testing.T) {
	var c traffic.Capture
	c.Add(traffic.Datagram("10.0.0.1:1", "10.0.0.2:2", "x"))
	enterUntidyDirectory(t, c.Pcap(), "d/.hidden", "d/sub/a.pcap", "elsewhere")
	if err := os.Symlink("../elsewhere", "d/link"); err != nil {
		t.Fatal(err)
	}
	var read, warnings []string
	engine := newEngine(t, loadText(t, anyDatagram), ids.Options{Warn: func(err error) {
		omission, ok := errors.AsType[*ids.Omission](err)
		if !ok || errors.Is(err, ids.ErrNotCapture) != strings.HasSuffix(omission.Name, ".txt") {
			t.Errorf("the warning is %#v", err)
		}
		warnings = append(warnings, err.Error())
	}})
	stats, err := engine.ReadFiles(t.Context(), []string{"./d/"}, func(e *ids.Event) error {
		read = append(read, e.Capture)
		return nil
	})
	if err != nil || !slices.Equal(read, []string{"d/link", "d/.hidden", "d/sub/a.pcap"}) {
		t.Errorf("read %q, %v", read, err)
	}
	want := []string{
		"passing over ./d/latest: link to a directory",
		"passing over ./d/pipe.rules: named pipe",
		"passing over ./d/notes.txt: not a pcap or pcapng capture",
	}
	if !slices.Equal(warnings, want) || stats.PassedOver != 3 || engine.Stats().PassedOver != 3 {
		t.Errorf("%d passed over: %q", stats.PassedOver, warnings)
	}
}

func TestADirectoryOfRulesIsAccountedFor(t *testing.T) {
	enterUntidyDirectory(t, []byte(anyDatagram), "d/.old.rules", "d/sub/a.rules")
	options := ids.RuleOptions{Paths: []string{"d"}}
	rules, err := ids.LoadRules(options)
	if err != nil || rules.Len() != 1 || len(rules.Skipped()) > 0 {
		t.Fatal(rules, err)
	}
	var names []string
	for _, omission := range rules.PassedOver() {
		names = append(names, omission.Name)
	}
	if !slices.Equal(names, []string{"d/.old.rules", "d/latest", "d/notes.txt", "d/pipe.rules"}) {
		t.Errorf("passed over %q", names)
	}

	if err := os.Truncate("d/sub/a.rules", 0); err != nil {
		t.Fatal(err)
	}
	_, err = ids.LoadRules(options)
	if none, ok := errors.AsType[*ids.NoRulesError](err); !ok || len(none.PassedOver) != len(names) {
		t.Error(err)
	}
}
