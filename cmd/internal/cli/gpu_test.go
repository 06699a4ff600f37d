package cli

import (
	"bytes"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
)

func TestCommandsOnGPU(t *testing.T) {
	gputest.AnyCard(t)
	t.Chdir(t.TempDir())
	r, text := rand.New(rand.NewPCG(1, 0)), make([]byte, 50_000)
	for i := range text {
		text[i] = "abAB \n"[r.IntN(6)]
	}
	for name, content := range map[string][]byte{"text": text, "patterns": []byte("ab\nbab\nabab\nb a\nab\n")} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(args ...string) string {
		t.Helper()
		var out bytes.Buffer
		root := NewRootCommand()
		root.SetArgs(args)
		root.SetOut(&out)
		if err := root.Execute(); err != nil {
			t.Fatalf("%q: %v", args, err)
		}
		return out.String()
	}

	for _, flags := range [][]string{{"--json"}, {"-i", "-n", "-o"}, {"-w", "-c"}} {
		args := slices.Concat([]string{"scan", "-f", "patterns", "text"}, flags)
		if run(append(args, "--backend=gpu")...) != run(append(args, "--backend=cpu")...) {
			t.Errorf("%q: the back ends differ", args)
		}
	}

	totals := regexp.MustCompile(`matches=\d+ checksum=\w+`).FindString(run("bench", "-n1", "-f", "patterns", "text"))
	want := regexp.MustCompile(totals + ` .* link_gbps=\S+ .*engine="gpu `)
	for _, flag := range []string{"--pageable", "--mapped", "--kernel=automaton"} {
		if got := run("bench", "-n1", "--backend=gpu", flag, "-f", "patterns", "text"); totals == "" || !want.MatchString(got) {
			t.Errorf("bench %s: got %q, want %q", flag, got, want)
		}
	}

	if got := run("doctor"); !regexp.MustCompile(`(?m)^gpu +.+, [\d.]+ .B$`).MatchString(got) || strings.Contains(got, "trial scan") {
		t.Errorf("doctor does not find the card in order:\n%s", got)
	}
}
