package patternfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		"abcd\nabcd\n\n":   "",
		"abcd\nabcd\nab\n": "larger than the limit of 12 bytes for a list of patterns",
		"a\nb\nc\nd\n":     "more than the limit of 3 lines for a list of patterns",
		"a\nabcde":         "line 2 is longer than the limit of 4 bytes",
	} {
		source := iotest.OneByteReader(strings.NewReader(text))
		_, err := io.ReadAll(&limitedReader{source: source, limits: Limits{size: 12, lines: 3, lineSize: 4}})
		if (err == nil) != (want == "") || err != nil && err.Error() != want {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
