package textfile

import (
	"io"
	"strings"
	"testing"
)

func TestEncodings(t *testing.T) {
	for input, want := range map[string]string{
		"":                      "",
		"a\xff\r\n":             "a\xff\r\n",
		"\xf0a":                 "\xf0a",
		"\xef\xbb\xbfé\xff":     "é\xff",
		"\xff\xfe\xe9\x00a\x00": "éa",
		"\xfe\xff\x00\xe9\x00a": "éa",
	} {
		if got, err := Decode([]byte(input)); string(got) != want || err != nil {
			t.Errorf("Decode(%q) = %q, %v", input, got, err)
		}
		if got, err := io.ReadAll(NewReader(strings.NewReader(input))); string(got) != want || err != nil {
			t.Errorf("NewReader(%q) gives %q, %v", input, got, err)
		}
	}
}
