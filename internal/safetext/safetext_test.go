package safetext

import "testing"

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"":                "",
		"plain\ttext é 漢": "plain\ttext é 漢",
		"\x1b[2J\r\n\x7f": `\x1b[2J\x0d\x0a\x7f`,
		"\u009b\xff":      `\xc2\x9b\xff`,
		"a\u202eb":        `a\xe2\x80\xaeb`,
		"\ufffd":          "\ufffd",
	} {
		if got := String(text); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLinesKeepsLineFeeds(t *testing.T) {
	if got, want := Lines("a\n\x00b"), "a\n\\x00b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
