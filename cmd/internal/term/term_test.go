package term

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestColorOnAPipe(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	for when, want := range map[string]bool{"auto": false, "never": false, "always": true} {
		var color Color
		if err := color.Set(when); err != nil || color.String() != when || color.Enabled(new(strings.Builder)) != want {
			t.Errorf("--color=%s gives %v, %v", when, color, err)
		}
	}
	if err := new(Color).Set("sometimes"); err == nil {
		t.Error("--color=sometimes is accepted")
	}
}

func TestProgressLine(t *testing.T) {
	for total, want := range map[int64]string{
		0:   "scan 1.5 GB, 750 MB/s",
		6e9: "scan [======                  ] 25% of 6.0 GB, 750 MB/s, 6s left",
	} {
		if got := progressLine("scan", 1.5e9, total, 2*time.Second); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProgressKeepsOutOfTheWay(t *testing.T) {
	var screen strings.Builder
	if StartProgress(&screen, "scan", 0) != nil {
		t.Error("progress on something that is not a terminal")
	}
	p := &Progress{label: "scan", terminal: &screen, columns: func() int { return 5 }, timer: time.NewTimer(time.Hour)}
	out := aroundWriter{p, &screen}
	p.draw()
	fmt.Fprint(out, "half")
	p.draw()
	fmt.Fprint(out, " a line\n")
	p.draw()
	p.Stop()
	p.draw()
	bar := eraseLine + "scan" + eraseLine
	if want := bar + "half a line\n" + bar; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
