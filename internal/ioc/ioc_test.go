package ioc

import (
	"fmt"
	"strings"
	"testing"
)

const md5 = "0123456789abcdef0123456789abcdef"

// read returns the indicators of text as "value=label", then the warnings or the error.
func read(text string, options Options) string {
	var lines []string
	warnings, err := Parse([]byte(text), options, func(i Indicator) {
		lines = append(lines, strings.TrimSuffix(string(i.Value)+"="+i.Label, "="))
	})
	if err != nil {
		return err.Error()
	}
	for _, warning := range warnings {
		lines = append(lines, warning.Error())
	}
	return strings.Join(lines, " | ")
}

func TestPlainLists(t *testing.T) {
	for _, text := range []string{
		"bad.example\n10.1.1.1",
		"# domains\r\n\r\n  BAD[.]example \r\n; more\n// more\n10.1.1[.]1 # seen, twice; or so\n",
		"Weekly report\n\nIndicators\nbad.example\n,,\n10.1.1.1\n",
		"\"ioc\"\n\"bad.example\"\n\"10.1.1.1\"\n",
		"0.0.0.0 bad.example # hosts file\n10.1.1.1 ; SBL1\n",
		"127.0.0.1\tbad.example\n10.1.1.1/32\n",
		"127.0.0.1\tbad.example\n127.0.0.1\t10.1.1.1\n",
		"\u200bbad.example\u00a0\n'10.1.1.1\n",
	} {
		if got := read(text, Options{}); got != "bad.example | 10.1.1.1" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestTables(t *testing.T) {
	for _, text := range []string{
		"indicator,label\nbad.example,A\n10.1.1.1,B",
		"bad.example,A\n10.1.1.1,B\n",
		"A;bad.example\nB;10.1.1.1\n",
		"Type\tIOC Value\tThreat\r\ndomain\tbad.example\tA\r\n\t\t\r\n\t10.1.1.1\tB\r\n",
		"sep=;\nValue;Description;Score\nbad.example;A;1,5\n10.1.1.1;B;2,5\n",
		"Indicators,,\nExported 2024-03-01,,\n,,\nindicator,label,\nbad.example,A,\n10.1.1.1,B,\n",
		"Indicators\nindicator,label\nbad.example,A\nindicator,label\n10.1.1.1,B\n",
		"####\n# feed, hourly\n# \"id\",\"ioc_value\",\"malware\"\n\"1\", \"bad.example\", \"A\"\n\"2\", \"10.1.1.1\", \"B\"\n# 2 rows\n",
		"domain,ip,family,notes\nbad.example,n/a,A,\"two\nlines\"\n-,10.1.1.1,B,a 5\" disk\n",
		"ioc,label\n\"=\"\"bad.example\"\"\",A\n=\"10.1.1.1\",B\n",
		";ioc;label\n;bad.example;A\n;10.1.1.1;B\n",
	} {
		if got := read(text, Options{}); got != "bad.example=A | 10.1.1.1=B" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestChosenColumnsAndMessages(t *testing.T) {
	const table = "from,to,why\na.example,b.example,A\n"
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{table, Options{"TO", "why"}, "b.example=A"},
		{table, Options{"2", "3"}, "b.example=A"},
		{"a.example,b.example,A\n", Options{"1", ""}, "a.example"},
		{"http://a.example/x,y\nb.example\nc d\n", Options{}, "http://a.example/x,y | b.example | c d"},
		{table, Options{}, `line 1: cannot tell which of the columns ["from" "to" "why"] holds the indicators: give its name or number with --ioc-column`},
		{table, Options{"4", ""}, `line 1: no column "4" among ["from" "to" "why"]`},
		{table, Options{"to", "who"}, `line 1: no column "who" among ["from" "to" "why"]`},
		{"ioc,value\na,b\n", Options{}, `line 1: both "ioc" and "value" could hold the indicators: choose with --ioc-column`},
		{"ioc,label\na.example,\"A\nb.example,B\n", Options{}, `line 2: extraneous or missing " in quoted-field`},
		{"ioc,label\n,A\n,B\n", Options{}, `line 2: ",A" has no indicator in the value column, and is skipped (and 1 more like it)`},
		{"\n10.0.0.0/8\n", Options{}, `10.0.0.0/8 | line 2: "10.0.0.0/8" ` + doubtTexts[isNetwork]},
		{"1.23E+31\n", Options{}, `1.23E+31 | line 1: "1.23E+31" ` + doubtTexts[isMangled]},
		{"a.example APT\n", Options{}, `a.example APT | line 1: "a.example APT" ` + doubtTexts[hasMoreText]},
		{"Wert;Gruppe\na.example;A\n", Options{}, `a.example=A | line 1: "Wert;Gruppe" is taken for a header`},
		{"type,value\nhash,abc\n", Options{}, "abc=hash"},
		{"PK\x03\x04", Options{}, errNotText.Error()},
		{"{\n\"objects\": []}", Options{}, errStructured.Error()},
	} {
		if got := read(c.text, c.options); got != c.want {
			t.Errorf("%q with %v\n got %s\nwant %s", c.text, c.options, got, c.want)
		}
	}
}

func TestCells(t *testing.T) {
	for _, c := range []struct {
		cell  string
		kind  Kind
		value string
	}{
		{"Bad(.)Example", Domain, "bad.example"},
		{"bad [DOT] example", Domain, "bad.example"},
		{`bad\.example`, Domain, "bad.example"},
		{"*.bad.example", Domain, "bad.example"},
		{"bad.example.", Domain, "bad.example"},
		{"bücher.example", Domain, "bücher.example xn--bcher-kva.example"},
		{"10.1.1.1[:]443", IPv4, "10.1.1.1:443"},
		{"2001:0DB8:0::1", IPv6, "2001:0DB8:0::1 2001:db8::1"},
		{"[2001:db8::1]", IPv6, "2001:db8::1"},
		{strings.ToUpper(md5), Hash, md5},
		{"hXXps[://]bad[.]example/Path(1)", URL, "https://bad.example/Path(1)"},
		{"http://bad.example/32", URL, "http://bad.example/32"},
		{"bad.example/a.", URL, "bad.example/a."},
		{"bad.example:8080", URL, "bad.example:8080"},
		{"eve[at]bad.example", Email, "eve@bad.example"},
		{`Global\x[.]y`, Other, `Global\x[.]y`},
		{".locked", Other, ".locked"},
		{"deadbeef", Other, "deadbeef"},
	} {
		got := parseCell([]byte(c.cell))
		if value := strings.TrimSpace(fmt.Sprintf("%s %s", got.Value, got.Alias)); got.Kind != c.kind || value != c.value {
			t.Errorf("%q gives kind %d, %q", c.cell, got.Kind, value)
		}
	}
}

func TestBoundaries(t *testing.T) {
	for _, c := range []struct{ value, hits, misses string }{
		{"bad.example", "§ cdn.§ §. §.\" //§:80 @§/ %2F§", "not§ my-§ §.org §s §-x %41§"},
		{"10.1.1.1", "§ §:80 §. =§/24 §.nip.io ::ffff:§ %20§", "§2 1§ 1.§ §.5"},
		{"2001:db8::1", "§ [§]:80 src:§ IPv6:§ \":§ §: §.", "§0 §a §:2 1§ fe80:§ ::§ §.2"},
		{md5, "§ 0x§ §.exe md5=§", "§0 a§"},
		{"http://bad.example/a", "§ §?q §/b x§", "§b §.php"},
		{"http://bad.example/", "§ §index", ""},
		{"bad.example/a", "//§ www.§", "not§"},
		{"10.1.1.1/a", "//§", "1§ 1.§"},
		{"eve@bad.example", "<§> §.", "st§ adam.§ §.org"},
		{"mutex", "a§b", ""},
	} {
		for contexts, want := range map[string]bool{c.hits: true, c.misses: false} {
			for context := range strings.FieldsSeq(contexts) {
				before, after, _ := strings.Cut(context, "§")
				text := before + c.value + after
				if kindOf(c.value).StandsAlone([]byte(text), len(before), len(before+c.value)) != want {
					t.Errorf("%s in %s: want %v", c.value, text, want)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Title\n# ioc;label\nhxxp://a[.]b/c;\"x\"\n::1;y\"\n", "")
	f.Add("0.0.0.0 a.b # c\n\"é.b\"\n", "1")
	f.Fuzz(func(t *testing.T, text, column string) {
		_, _ = Parse([]byte(text), Options{ValueColumn: column}, func(i Indicator) {
			if len(i.Value) == 0 || !i.Kind.StandsAlone(i.Value, 0, len(i.Value)) {
				t.Fatalf("%q does not match itself", i.Value)
			}
		})
	})
}
