package patternset

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/internal/ioc/spelling"
)

const (
	gate   = "http://files.example.net/a/Gate.php?a=1&b=2"
	digest = "a94a8fe5ccb19ba61c4c0873d391e987982fbbd3"
)

func wide(order binary.ByteOrder, text string) string {
	data, _ := binary.Append(nil, order, utf16.Encode([]rune(text)))
	return string(data)
}

func little(text string) string  { return wide(binary.LittleEndian, text) }
func big(text string) string     { return wide(binary.BigEndian, text) }
func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// converted is what becomes of bytes in a file that is taken for UTF-16.
func converted(data string) string {
	units := make([]uint16, len(data)/2)
	_, _ = binary.Decode([]byte(data), binary.LittleEndian, units)
	return string(utf16.Decode(units))
}

func spaced(digits, separator string) string {
	var pairs []string
	for pair := range slices.Chunk([]byte(digits), 2) {
		pairs = append(pairs, string(pair))
	}
	return strings.Join(pairs, separator)
}

// A text has its one hit between « and », or none. A form with ? is doubtful.
var spellings = []struct{ indicator, text, form string }{
	{"bad.example", little("q ") + "«" + little("BAD.example") + "»" + little("\r\n"), "utf-16le"},
	{"bad.example", big("q ") + "«" + big("bad.example") + "»" + big("\n"), "utf-16be"},
	{"bad.example", "odd" + big("\n") + "«" + big("bad.example") + "»", "utf-16be"},
	{"bad.example", "\x00\x00\x00«" + little("bad.example") + "»\x00\x00", "utf-16le"},
	{"bad.example", big("é ") + "«" + big("bad.example") + "»" + big(" é"), "utf-16be"},
	{"bad.example", "\x90«" + little("bad.example") + "»xyz", "utf-16le?"},
	{"bad.example", "xyz«" + big("bad.example") + "»", "utf-16be?"},
	{"bad.example", little("notbad.example bad.example.org") + big(" bad.examples"), ""},
	{"10.1.1.1", little("110.1.1.1 10.1.1.12") + "\x00\x00" + big("10.1.1.12"), ""},
	{"evil.example", converted("a ") + "«" + converted("evil.example") + "»", "utf-8"},
	{"плохой", little("это ") + "«" + little("плохой") + "»" + little("й"), "utf-16le"},
	{"плохой.example", "«" + big("плохой.example") + "»", "utf-16be"},
	{"плохой.example", little("xплохой.example"), ""},
	{"плохой.example", `"«\u043f\u041b\u043e\u0445\u043e\u0439.example»"`, "json"},
	{"bücher.example", "«xn--bcher-kva.example»", "punycode"},
	{"xn--bcher-kva.example", "«B%C3%9Ccher.example»", "percent+punycode"},
	{"a😀b", `«a\ud83d\ude00b»`, "json"},

	{gate, `"«http:\/\/files.example.net\/a\/Gate.php?a=1\u0026b=2»"`, "json"},
	{gate, `«http:\\/\\/files.example.net\\/a\\/Gate.php?a=1&b=2»`, "json"},
	{gate, `request=«http://files.example.net/a/Gate.php?a\=1&b\=2» x=1`, "json"},
	{gate, "<a>«http://files.example.net/a/Gate.php?a&#x3D;1&amp;amp;b&#61;2»</a>", "xml"},
	{gate, "u=«http%253A%252F%252Ffiles.example.net%252Fa%252FGate.php%253Fa%253D1%2526b%253D2»", "percent"},
	{gate, "%22«http%3A%5C%2F%5C%2Ffiles.example.net%5C%2Fa%5C%2FGate.php%3Fa%3D1%26b%3D2»%22", "json+percent"},
	{gate, "href=3D\"«http://files.exam=\r\nple.net/a/Gate.php?a=3D1&amp;b=3D2»\"", "quoted-printable+xml"},
	{gate, "«" + little("http://files.example.net/a/Gate.php?a=1&amp;b=2") + "»", "utf-16le+xml"},
	{`C:\new\a&b.exe`, `<x>«C:\new\a&amp;b.exe»</x>`, "xml"},
	{`C:\new\a.exe`, `"«C:\\\\new\\\\a.exe»"`, "json"},
	{"http://h.example/a%20b", `«http:\/\/h.example\/a%20b»`, "json"},
	{"http://h.example/a%20b", "«http%3A%2F%2Fh.example%2Fa%20b»", "percent"},
	{"http://h.example/a", "«http%3A%2F%2Fh.example/a»", "percent"},
	{"bad.example", strings.Repeat("x ", 32) + "«bad.example»=\r\n.org", "plain?"},
	{"bad.example", strings.Repeat("x ", 36) + "not=\n«bad.example»", "plain?"},
	{"bad.example", "key=\n«bad.example»", "plain"},
	{"bad.example", "q=a%5Cn«bad.example»", "percent"},
	{"Evil Agent/1", "GET / «Evil+Agent/1» 200", "plus"},
	{"as.example", `\\n«as.example»\share`, "plain?"},
	{"bad.example", "not%2Dbad%2Eexample bad%2Eexamples", ""},

	{"bad.example", "\x00\x03cdn\x03«bad\x07example»\x00\x00\x01", "dns-wire"},
	{"abcdefghij.example", "\x00\n«abcdefghij\x07example»\x00", "dns-wire"},
	{"bad.example", `\x03«bad\x07example»\x00`, "json+dns-wire"},
	{"bad.example", "\x06notbad\x07example\x00\x03bad\x07example\x03org\x00", ""},
	{"bad.example", "A (3)www(3)«bad(7)example»(0)", "dns-log"},
	{"bad.example", `"(3)«bad[C010](7)example»(0)"`, "dns-log"},
	{"bad.example", "(6)notbad(7)example(0) (3)bad(7)example(3)org(0)", ""},

	{"http://h.example/a", "«HTTPS://H.example/a»?q", "other-scheme"},
	{"http://h.example/a", "url=«h.example/a»", "no-scheme"},
	{"http://h.example/a", "«http://h.example:80/a»", "default-port"},
	{"https://h.example:443/a", "«https://h.example/a»", "default-port"},
	{"http://h.example/a", "cdn.h.example/a noth.example/a h.example/A h.example/ab h.example:81/a", ""},
	{"http://h.example/a", "GET\t«h.example\t/a»\t-", "host-and-path"},
	{"http://h.example/a", `{"hostname":"«h.example","url":"\/a»"}`, "json+host-and-path"},
	{"http://h.example/a", "GET «/a - 80 h.example» 200", "host-and-path"},
	{"http://h.example/a", "GET «/a HTTP/1.1\r\nAccept: */*\r\nHost: h.example»\r\n", "host-and-path"},
	{"http://h.example/a", `[{"host":"«h.example"},{"path":"/a»"}]`, "host-and-path?"},
	{"http://h.example/a", "GET /a referer=http://h.example/b\nh.example /ab /b/a\n/a", ""},
	{"http://h.example/", "«http://h.example/»x", "plain"},
	{"http://h.example/", "CONNECT «h.example:443»", "no-scheme+default-port"},
	{"http://h.example", "«http://h.example»:8080/", "plain"},
	{"http://intranet/", "«http://intranet/» the intranet and/or intranet/extranet", "plain"},
	{"h.example:8080", "query «h.example»", "no-port"},
	{"h.example/a", "www.«h.example/a»", "plain"},
	{"http://10.1.1.1:81/a", "«10.1.1.1:81/a» 110.1.1.1:81/a 10.1.1.1/a", "no-scheme"},
	{"http://bücher.example/ü", "«http://xn--bcher-kva.example/%C3%BC»", "percent+punycode"},
	{"file:///tmp/x", "«file:///tmp/x»", "plain"},

	{"192.0.2.9:4444", "«192.0.2.9:4444»", "plain"},
	{"192.0.2.9:4444", "dst=«192.0.2.9» dpt=4444 192.0.2.99", "no-port"},
	{"192.0.2.9:4444", "«192.0.2.9»:44445", "no-port?"},
	{"[2001:db8::9]:443", "«[2001:db8::9]:443»", "plain"},
	{"[2001:db8::9]:443", "«2001:db8:0:0:0:0:0:9»", "no-port+other-notation"},
	{"2001:db8::bad", "SRC=«2001:0DB8:0000:0000:0000:0000:0000:0BAD» 2001:db8::bad:1", "other-notation"},
	{"2001:db8::bad", "/«2001:db8:0:0:0:0:0:bad»:443", "other-notation"},
	{"198.51.100.0/24", "«198.51.100.77» 198.51.101.1 1198.51.100.7 198.51.100.256", "in-network"},
	{"198.51.100.0/24", "#011«198.51.100.77».443: ", "in-network"},
	{"198.51.100.0/24", "«198.51.100.0/24»", "plain"},
	{"198.51.100.0/24", "«" + little("198.51.100.1") + "»", "utf-16le+in-network"},
	{"3.0.0.0/8", "dst=203.0.113.7", ""},
	{"10.1.1.5-10.1.2.5", "10.1.1.4 «10.1.2.5» 10.1.2.6", "in-network"},
	{"2001:db8::/32", "src:«2001:db8:1::5». 2001:db9::1", "in-network"},
	{"2001:db8::/32", "«2001%3Adb8%3A%3A5»", "percent+in-network"},

	{digest, ",0000«" + digest + "»,", "padded"},
	{digest, "Fingerprint=«" + spaced(strings.ToUpper(digest), ":") + "»\n", "separated"},
	{digest, "hash of a.exe: «" + spaced(digest, " ") + "» done", "separated"},
	{digest, spaced(digest+"01", ":"), ""},

	{"bad.example", "-e «" + encoded("bad.example")[:15] + "»=", "base64"},
	{"bad.example", "id/" + encoded("ab ") + "«" + encoded("bad.example")[:15] + "»=", "base64"},
	{"bad.example", "«" + encoded(little("bad.example"))[:30] + "»==", "base64+utf-16le"},
	{"bad.example", strings.Repeat("ICAg", 17) + "«YmFkLmV4\r\nYW1wbGU»g\r\n", "base64"},
	{"bad.example", strings.Repeat("ICAg", 17) + "«YmFkLmV4\\nYW1wbGU»g", "base64+json"},
	{"bad.example", strings.Repeat("ICAg", 18) + encoded("not") + "\n" + encoded("bad.example"), ""},
	{"плохой", "«" + encoded("плохой") + "»", "base64"},
}

var unmark = strings.NewReplacer("«", "", "»", "")

func TestSpellings(t *testing.T) {
	for _, c := range spellings {
		text := unmark.Replace(c.text)
		var got []string
		for _, o := range find(setOf(t, Options{}, c.indicator), text) {
			form := o.Form.String()
			if o.IsDoubtful {
				form += "?"
			}
			got = append(got, text[:o.Start]+"«"+text[o.Start:o.End]+"»"+text[o.End:], form)
		}
		if c.form == "" && got != nil || c.form != "" && !slices.Equal(got, []string{c.text, c.form}) {
			t.Errorf("%s\n got %q\nwant %q, %s", c.indicator, got, c.text, c.form)
		}
	}
}

func everyIndicator(t testing.TB) *Set {
	var indicators []string
	for _, c := range spellings {
		indicators = append(indicators, c.indicator)
	}
	return setOf(t, Options{}, indicators...)
}

func TestWhatIsFoundDoesNotDependOnThePieces(t *testing.T) {
	set := everyIndicator(t)
	finder := newFinder(set)
	parts := []string{"\n", " ", "\x00", strings.Repeat("x-", 2000), little(strings.Repeat("x ", 1000)), strings.Repeat("ICAg", 700)}
	for _, c := range spellings {
		parts = append(parts, unmark.Replace(c.text))
	}
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 20, 40).Draw(t, "text"), ""))
		between := func(from, to int) []Occurrence {
			found, _, _ := finder.Find(Query{Piece: spelling.Piece{Text: text, WasUTF16: true}, From: from, To: to, Limit: math.MaxInt})
			return slices.Clone(found)
		}
		whole := between(0, len(text))
		cut := len(text) / 2
		if len(whole) > 0 {
			cut = rapid.SampledFrom(whole).Draw(t, "near").End - rapid.IntRange(0, 1).Draw(t, "before")
		}
		if got := append(between(0, cut), between(cut, len(text))...); !slices.Equal(got, whole) {
			t.Fatalf(" got %v\nwant %v", got, whole)
		}
	})
}

func FuzzFind(f *testing.F) {
	for _, c := range spellings {
		f.Add([]byte(unmark.Replace(c.text)))
	}
	finder := newFinder(everyIndicator(f))
	f.Fuzz(func(t *testing.T, text []byte) {
		found, _, _ := finder.Find(Query{Piece: spelling.Piece{Text: text, WasUTF16: true}, To: len(text), Limit: math.MaxInt})
		for _, o := range found {
			if o.Start < 0 || o.Start >= o.End || o.End > len(text) {
				t.Fatalf("%+v in %d bytes", o, len(text))
			}
		}
	})
}

func TestEachURLOfASiteHits(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		path := rapid.StringMatching(`(/[aA]?){1,4}/`)
		paths := rapid.SliceOfN(path, 1, 8).Draw(r, "paths")
		text, ignoreCase := path.Draw(r, "text"), rapid.Bool().Draw(r, "ignore case")
		var urls []string
		var got, want []int
		for id, path := range paths {
			urls = append(urls, "http://h.example"+path)
			if strings.HasPrefix(text, path) || ignoreCase && strings.HasPrefix(strings.ToLower(text), strings.ToLower(path)) {
				want = append(want, id)
			}
		}
		set := setOf(t, Options{IgnoreCase: ignoreCase}, urls...)
		for _, o := range find(set, "http://h.example"+text) {
			got = slices.AppendSeq(got, set.Duplicates(o.Pattern))
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnAllowListLeavesTheRestAndTheIDs(t *testing.T) {
	list := writeList(t, "a.good.example", "bad.example", "10.1.1.0/24", "192.168.1.1:80", "http://good.example/x", "https://h.example/y", digest)
	allowed := writeList(t, "GOOD[.]example", "cdn.bad.example", "10.1.1.5", "192.168.0.0/16", "h.example/y", strings.ToUpper(digest))
	const text = "a.good.example x.CDN.bad.example mycdn.bad.example 10.1.1.5 10.1.1.6 192.168.1.1:80 good.example/x h.example/y " + digest
	want := []string{"1 bad.example ", "2 10.1.1.6 ", "4 good.example/x "}
	plain, saved := t.TempDir()+"/plain", t.TempDir()+"/saved"
	for name, sources := range map[string][]Source{plain: {{IndicatorFile, list}}, saved: {{AllowFile, allowed}, {IndicatorFile, list}}} {
		if err := load(t, sources, Options{}).Save(name); err != nil {
			t.Fatal(err)
		}
	}
	for _, sources := range [][]Source{{{Database, saved}}, {{Database, saved}, {Literal, "absent"}}, {{Database, plain}, {AllowFile, allowed}}} {
		if got := hits(load(t, sources, Options{}), text); !slices.Equal(got, want) {
			t.Errorf("%v: got %q", sources, got)
		}
	}
}

func TestNamesAndHashesOfFiles(t *testing.T) {
	set := setOf(t, Options{}, "svch0st.exe", `C:\Users\Public\Run Me.exe`, `%APPDATA%\x\y.dll`, ".locked", digest, "Read Me")
	for name, want := range map[string]string{
		"in/SVCH0ST.EXE":                 "[0]",
		"in/notsvch0st.exe":              "[]",
		"svch0st.exe/readme":             "[]",
		"host/C/users/public/run me.exe": "[1]",
		"host/C/Windows/Run Me.exe":      "[]",
		`a.zip/AppData\Roaming\x\y.dll`:  "[2]",
		"report.doc.locked":              "[3]",
		strings.ToUpper(digest) + ".bin": "[4]",
		"READ ME":                        "[5]",
	} {
		if got := fmt.Sprint(set.FindName(name)); got != want {
			t.Errorf("%s gives %s", name, got)
		}
	}
	sum, other := sha1.Sum([]byte("test")), sha1.Sum(nil)
	id, found := set.FindDigest(sum[:])
	_, foundOther := set.FindDigest(other[:])
	if id != 4 || !found || foundOther || !set.HasDigests(hex.DecodedLen(len(digest))) || set.HasDigests(16) {
		t.Errorf("got %d, %v and %v", id, found, foundOther)
	}
}
