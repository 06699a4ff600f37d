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
		got := Parse([]byte(c.cell))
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
				if KindOf(c.value).StandsAlone([]byte(text), len(before), len(before+c.value)) != want {
					t.Errorf("%s in %s: want %v", c.value, text, want)
				}
			}
		}
	}
}
