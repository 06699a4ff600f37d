package pcre

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

var cases = []struct {
	pattern       string
	flags         Flags
	subject, want string // "-" for no match
}{
	{`\xff\x80+`, Flags{}, "a\xff\x80\x80", "\xff\x80\x80"},
	{"\xe9", Flags{IgnoreCase: true}, "\xc9", "-"},
	{`[\x7f-\xff]`, Flags{IgnoreCase: true}, "ksKS", "-"},
	{`[^\x00-\x7f]+`, Flags{}, "a\x80\xffb", "\x80\xff"},
	{`[^a]`, Flags{IgnoreCase: true}, "Ab", "b"},
	{`\w+`, Flags{}, "\xe9a_1\xaa", "a_1"},
	{`\s+`, Flags{}, "\x85\xa0\x1c\t\v ", "\t\v "},
	{`\bb`, Flags{}, "\xe9b", "b"},
	{`\x9\_\/\0\012\x{41}\cA\e`, Flags{}, "\t_/\x00\nA\x01\x1b", "\t_/\x00\nA\x01\x1b"},
	{`[]a-c[\-\d]+`, Flags{}, "x]b[-5x", "]b[-5"},
	{`[a-z-[]+`, Flags{}, "a-[", "a-["},
	{`[[:xdigit:][:^print:]]+`, Flags{}, "gaF\x01g", "aF\x01"},
	{`[\W]\h\R`, Flags{}, "a\xff \r\n", "\xff \r\n"},
	{`(?P<q>['"]).*(?P=q)`, Flags{}, `"a'b"'`, `"a'b"`},
	{`(?<n>a)(b)\2\g{-2}\k<n>`, Flags{}, "abbaa", "abbaa"},
	{`a++a`, Flags{}, "aaa", "-"},
	{`(ab)*+c`, Flags{}, "ababc", "ababc"},
	{`a{2}{`, Flags{}, "aa{", "aa{"},
	{`a{,2}b`, Flags{}, "aaab", "aab"},
	{`\Q.*\E+`, Flags{}, "a.**", ".**"},
	{`(?<!a)b(?=c)(?#note)(?i)C`, Flags{}, "abc bc", "bc"},
	{`a.b`, Flags{}, "a\nb", "-"},
	{`a.b`, Flags{DotAll: true}, "a\nb", "a\nb"},
	{`^b$`, Flags{Multiline: true}, "a\nb\nc", "b"},
	{`b$`, Flags{}, "b\n", "b"},
	{`b$`, Flags{DollarAtEnd: true}, "b\n", "-"},
	{`a|b`, Flags{Anchored: true}, "cb", "-"},
	{`a+b+?`, Flags{Ungreedy: true}, "aabb", "aabb"},
	{`a+`, Flags{Ungreedy: true}, "aa", "a"},
	{`a [ ] b # note`, Flags{Extended: true}, "a b", "a b"},
	{`^(?!Host)`, Flags{Multiline: true}, "Host: a\r\n", "-"},
	{`[[:^upper:]]`, Flags{IgnoreCase: true}, "aB1", "1"},
	{`(?m)a$`, Flags{DollarAtEnd: true}, "a\nb", "a"},
	{`(?-m)a$`, Flags{DollarAtEnd: true, Multiline: true}, "a\n", "-"},
	{`(?x) a (?U)b+ \o{143}\C[\Q]^\E]`, Flags{}, "abc\n^", "abc\n^"},
	{`(a(?i)b|c)d`, Flags{}, "aBD Cd", "Cd"},
	{`(<)?a(?(1)>|!)`, Flags{}, "a> <a>", "<a>"},
	{`(a|b\g-1)+`, Flags{}, "ababba", "ababba"},
	{`(\w+) \1`, Flags{IgnoreCase: true}, "up On on", "On on"},
	{`(a)|\1b`, Flags{}, "b", "-"},
	{`(?<=ab|c)d.`, Flags{}, "bd1cd2", "d2"},
	{`(?>a|ab)c`, Flags{}, "abc", "-"},
	{`(?=(a+))a*b\1`, Flags{}, "baaabac", "aba"},
	{`(a*|b)*c`, Flags{}, "abc", "abc"},
	{`(?:ab){2,3}?c`, Flags{}, "abc abababc", "abababc"},
}

func TestMatchesAsPCRE2Does(t *testing.T) {
	for _, c := range cases {
		re, err := Compile(c.pattern, c.flags)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		got := "-"
		if start, end, _ := new(Machine).Find(re, []byte(c.subject), 0, new(limit.MaxWorkAtOnce)); start >= 0 {
			got = c.subject[start:end]
		}
		if got != c.want {
			t.Errorf("%s with %+v on %q: got %q, want %q", c.pattern, c.flags, c.subject, got, c.want)
		}
	}
}

func TestRefuses(t *testing.T) {
	for _, pattern := range []string{`(`, `)`, `[a`, `[z-a]`, `[[:nope:]]`, `*a`, `a|+`, `a**`, `a{3,2}`, `a{70000}`, `a\`, `\1`, `\K`, `\x{100}`, `(?R)`, `(*UTF)a`, `((ab){999}){999}`} {
		if _, err := Compile(pattern, Flags{}); err == nil {
			t.Errorf("%s was accepted", pattern)
		}
	}
}

// checkShortCuts compares a search with that of the plain program, and returns it.
func checkShortCuts(t *testing.T, pattern string, flags Flags, subject []byte) []int {
	t.Helper()
	re, err := Compile(pattern, flags)
	if err != nil {
		return nil
	}
	const allowance limit.Work = 1e6
	parsed, _ := parse(pattern, flags)
	var m Machine
	start, end, err := m.Find(re, subject, 0, new(allowance))
	plainStart, plainEnd, plainErr := m.find(compile(parsed), subject, 0, new(allowance))
	if err == nil && plainErr == nil && (start != plainStart || end != plainEnd) {
		t.Fatalf("%q with %+v on %q: %d to %d, and without short cuts %d to %d", pattern, flags, subject, start, end, plainStart, plainEnd)
	}
	if start < 0 {
		return nil
	}
	return []int{start, end}
}

func randomPattern(random *rand.Rand, atoms, groups []string, depth int) string {
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	var pattern strings.Builder
	for range 1 + random.IntN(3) {
		atom := pick(atoms...)
		if depth > 0 && random.IntN(3) == 0 {
			atom = pick(groups...) + randomPattern(random, atoms, groups, depth-1) + pick("", "|"+pick(atoms...)) + ")"
		}
		pattern.WriteString(pick("", "", "", "", "", "^", "$", `\b`) + atom + pick("", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}?"))
	}
	return pattern.String() + pick(atoms...) // engines differ on loops that may take nothing
}

func TestRandomPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	atoms := []string{"a", "b", "c", ".", "[ab]", "[^a]", `\w`}
	for range 4000 {
		common := randomPattern(random, atoms, []string{"(", "(?:", "(?i:"}, 2)
		perl := "(a|b*)" + randomPattern(random, append(atoms, `\1`), []string{"(", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?(1)"}, 2)
		oracle := regexp.MustCompile(common)
		for range 8 {
			subject := make([]byte, random.IntN(12))
			for i := range subject {
				subject[i] = "aabcA \n"[random.IntN(7)]
			}
			checkShortCuts(t, perl, Flags{}, subject)
			if got, want := checkShortCuts(t, common, Flags{DollarAtEnd: true}, subject), oracle.FindIndex(subject); !slices.Equal(got, want) {
				t.Fatalf("%s on %q: got %v, want %v", common, subject, got, want)
			}
		}
	}
}

func TestASearchKeepsToItsAllowance(t *testing.T) {
	for pattern, size := range map[string]int{`(x+x+)+y`: 100, `(?:(?!y).)+?y`: 1e5, `(?<=y.*)x`: 1e5, `^(?:x|xx)*y`: 2 * limit.MaxRegexStack} {
		re, err := Compile(pattern, Flags{})
		if err != nil {
			t.Fatal(err)
		}
		allowance := limit.MaxWorkAtOnce / 4
		_, _, err = new(Machine).Find(re, []byte(strings.Repeat("x", size)), 0, &allowance)
		if !errors.Is(err, ErrGaveUp) || allowance < -limit.Work(4*size) {
			t.Errorf("%s: %v, with %d left", pattern, err, allowance)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.flags.Extended, []byte(c.subject))
	}
	f.Fuzz(func(t *testing.T, pattern string, all bool, subject []byte) {
		checkShortCuts(t, pattern, Flags{all, all, all, all, all, all, all, false}, subject)
	})
}
