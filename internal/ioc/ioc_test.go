package ioc

import (
	"fmt"
	"strings"
	"testing"
)

const md5 = "0123456789abcdef0123456789abcdef"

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
		{"bücher.example", Domain, "bücher.example"},
		{"10.1.1.1[:]443", IPv4, "10.1.1.1:443"},
		{"2001:0DB8:0::1", IPv6, "2001:0DB8:0::1"},
		{"[2001:db8::1]", IPv6, "2001:db8::1"},
		{"[2001:db8::1]:443", IPv6, "[2001:db8::1]:443"},
		{"10.1.1.1/32", IPv4, "10.1.1.1"},
		{"10.1[.]0.0/16", Network, "10.1.0.0/16"},
		{"10.1.1.1 - 10.1.1.9", Network, "10.1.1.1 - 10.1.1.9"},
		{"10.1.1.1/404", URL, "10.1.1.1/404"},
		{"2001-2009", Other, "2001-2009"},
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
		got := Parse([]byte(c.cell))
		if got.Kind != c.kind || string(got.Value) != c.value {
			t.Errorf("%q gives kind %d, %q", c.cell, got.Kind, got.Value)
		}
	}
}

func TestBounds(t *testing.T) {
	for network, want := range map[string]string{
		"10.1.2.3/12":             "10.0.0.0 10.15.255.255",
		"0.0.0.0/0":               "0.0.0.0 255.255.255.255",
		"10.1.0.0/255.255.0.0":    "10.1.0.0 10.1.255.255",
		"10.1.1.250-10.1.2.3":     "10.1.1.250 10.1.2.3",
		"10.1.1.1-20":             "10.1.1.1 10.1.1.20",
		"010.001.001.000/24":      "10.1.1.0 10.1.1.255",
		"2001:db8::/33":           "2001:db8:: 2001:db8:7fff:ffff:ffff:ffff:ffff:ffff",
		"2001:db8::1-2001:db8::f": "2001:db8::1 2001:db8::f",
		"10.1.1.9-10.1.1.1":       "",
		"10.1.1.1-::1":            "",
		"10.1.0.0/33":             "",
		"10.1.0.0/255.0.255.0":    "",
	} {
		first, last, ok := Bounds([]byte(network))
		if ok != (want != "") || ok && fmt.Sprint(first, last) != want {
			t.Errorf("%s gives %v to %v, %v", network, first, last, ok)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("hxxp://a[.]b:80/c")
	f.Add("::1/127")
	f.Fuzz(func(t *testing.T, cell string) {
		indicator := Parse([]byte(cell))
		var judge Judge
		judge.Reset(indicator.Value)
		if judge.Verdict(indicator.Kind, 0, len(indicator.Value)) != Alone {
			t.Fatalf("%q does not match itself", indicator.Value)
		}
	})
}
