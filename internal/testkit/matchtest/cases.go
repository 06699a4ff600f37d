package matchtest

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/match"
)

// Exact returns case-sensitive patterns.
func Exact(texts ...string) []match.Pattern {
	patterns := make([]match.Pattern, len(texts))
	for i, text := range texts {
		patterns[i].Bytes = []byte(text)
	}
	return patterns
}

// Caseless returns patterns that ignore case.
func Caseless(texts ...string) []match.Pattern {
	patterns := Exact(texts...)
	for i := range patterns {
		patterns[i].IgnoreCase = true
	}
	return patterns
}

// Cases returns the edges of the semantics.
func Cases() []Case {
	var everyByte []byte
	var singles, nested []string
	for b := range 256 {
		everyByte = append(everyByte, byte(b))
		singles = append(singles, string([]byte{byte(b)}))
	}
	for n := range 40 {
		nested = append(nested, strings.Repeat("a", n+1))
	}
	var numbers strings.Builder
	for n := 0; numbers.Len() < 70_000; n++ {
		fmt.Fprint(&numbers, n, " ")
	}
	long := numbers.String()
	run := strings.Repeat("A", 300)

	return []Case{
		{"textbook", Exact("he", "she", "his", "hers"), []byte("ushers and his sheep")},
		{"empty text", Exact("a"), nil},
		{"no match", Exact("needle"), []byte("haystack")},
		{"whole text", Exact("needle"), []byte("needle")},
		{"longer than the text", Exact("needles", "le"), []byte("needle")},
		{"overlaps itself", Exact("abab"), []byte("abababab")},
		{"duplicates", Exact("dup", "up", "dup", "dup"), []byte("dupdup")},
		{"zero bytes", Exact("\x00", "\x00\x00\x00\x00", "\x00a", "a\x00\x00\x00\x00\x00\x00\x00\x00"), []byte("\x00\x00\x00\x00\x00a\x00\x00")},
		{"every byte", Exact(append(singles, string(everyByte))...), bytes.Repeat(everyByte, 2)},
		{"every byte without case", Caseless(singles...), everyByte},
		{"only letters fold", Caseless("@[\\]^", "`{|}~", "\xc0\xe0ab", "a b!"), []byte("`{|}~ @[\\]^ \xe0\xc0AB \xc0\xe0AB A\x00B\x01 A B!")},
		{"both kinds of case", append(Exact("Get", "GET /", "et"), Caseless("get", "ET", "Get /Index")...), []byte("GET /index get Get /INDEX")},
		{"nested", Exact(nested...), bytes.Repeat([]byte("a"), 700)},
		{"near misses", Exact("b"+run, run+"b", run+"b"+run), []byte(strings.Repeat(run+run+"\n", 80) + run + "b" + run)},
		{"differs only at its far end", Exact("x"+long[:600], "y"+long[:600]), []byte("z" + long[:600] + "y" + long[:600])},
		{"very long", append(Exact(long, "12345"), Caseless("X"+long[:40_000])...), []byte("x" + long + long[:69_000] + long)},
	}
}
