package pcre

import "testing"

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
}

func TestMatchesAsPCRE2Does(t *testing.T) {
	for _, c := range cases {
		re, err := Compile(c.pattern, c.flags)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		var subject Subject
		subject.Load([]byte(c.subject))
		got := "-"
		if start, end, _ := re.Find(subject, 0); start >= 0 {
			got = c.subject[start:end]
		}
		if got != c.want {
			t.Errorf("%s with %+v on %q: got %q, want %q", c.pattern, c.flags, c.subject, got, c.want)
		}
	}
}

func TestRefuses(t *testing.T) {
	for _, pattern := range []string{`(`, `)`, `[a`, `[z-a]`, `[[:nope:]]`, `*a`, `a|+`, `a**`, `a{3,2}`, `a{70000}`, `a\`, `\1`, `\K`, `\x{100}`, `(?R)`, `(*UTF)a`} {
		if _, err := Compile(pattern, Flags{}); err == nil {
			t.Errorf("%s was accepted", pattern)
		}
	}
}

// FuzzCompile holds that what is accepted at load also compiles at its first use.
func FuzzCompile(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.flags.Extended)
	}
	f.Fuzz(func(t *testing.T, pattern string, all bool) {
		if re, err := Compile(pattern, Flags{all, all, all, all, all, all, all}); err == nil {
			if _, err := re.compiled(); err != nil {
				t.Errorf("%q: %v", pattern, err)
			}
		}
	})
}
