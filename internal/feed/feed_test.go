package feed

import (
	"strings"
	"testing"
)

// read returns the indicators of text as "value=label", then the warnings or the error.
func read(text string, options Options) string {
	var lines []string
	warnings, err := parse([]byte(text), options, func(i Entry) {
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
		{"\n10.0.0.0/8\n", Options{}, "10.0.0.0/8"},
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

func FuzzParse(f *testing.F) {
	f.Add("Title\n# ioc;label\nhxxp://a[.]b/c;\"x\"\n::1;y\"\n", "")
	f.Add("0.0.0.0 a.b # c\n\"é.b\"\n", "1")
	f.Fuzz(func(t *testing.T, text, column string) {
		_, _ = parse([]byte(text), Options{ValueColumn: column}, func(i Entry) {
			if len(i.Value) == 0 {
				t.Fatal("an empty indicator")
			}
		})
	})
}
