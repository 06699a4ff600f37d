package transform

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func apply(t Transform, text string) string {
	if t.Paid != nil {
		return string(t.Paid(nil, []byte(text), new(limit.MaxWorkAtOnce)))
	}
	return string(t.Append(nil, []byte(text)))
}

func zlibOf(text string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestTransforms(t *testing.T) {
	packed := traffic.Gzip("some text")
	for i, c := range []struct {
		Transform
		text, want string
	}{
		{Xor([]byte{1, 2}), "aaa", "`c`"},
		{FromBase64(2, 0, RFC4648), "x=Zm9vYg&rest", "foob"},
		{FromBase64(0, 4, RFC4648), "Zm9vYmFy", "foo"},
		{FromBase64(0, 0, RFC4648), "Zg==Zm8=", "ffo"},
		{FromBase64(0, 0, RFC2045), "Zm 9v\r\nYm*Fy", "foobar"},
		{FromBase64(0, 0, Strict), "Zm9v\nYmFy", "Zm9v\nYmFy"},
		{FromBase64(9, 0, RFC4648), "Zm9v", "Zm9v"},
		{ByKeyword["domain"], "WWW.Shop.CO.UK.", "Shop.CO.UK"},
		{ByKeyword["domain"], "co.uk", ""},
		{ByKeyword["domain"], "a..com", ""},
		{ByKeyword["tld"], "a.b.unlisted", "unlisted"},
		{ByKeyword["tld"], "", ""},
		{ByKeyword["strip_pseudo_headers"], "\r\n:path\r\na: b:\r\n:last", "\r\na: b:\r\n"},
		{Gunzip(4), packed, "some"},
		{Gunzip(99), packed[:len(packed)-8], "some text"},
		{Gunzip(99), "plain", ""},
		{Unzlib(99), "plain", ""},
		{Unzlib(99), zlibOf("some text") + "junk", "some text"},
	} {
		if got := apply(c.Transform, c.text); got != c.want {
			t.Errorf("case %d: %q gives %q, not %q", i, c.text, got, c.want)
		}
	}
}

// FuzzTransforms holds the decoders to their encoders, and each transform to what the prefilter is told of it.
func FuzzTransforms(f *testing.F) {
	f.Add("www.Example.co.uk")
	f.Add(":a\r\nb\r\n:c\r\nd")
	f.Add(traffic.Gzip("a"))
	f.Fuzz(func(t *testing.T, text string) {
		for _, mode := range []Base64Mode{RFC4648, RFC2045, Strict} {
			apply(FromBase64(1, 2, mode), text)
			if got := apply(FromBase64(0, 0, mode), base64.StdEncoding.EncodeToString([]byte(text))); got != text {
				t.Errorf("mode %d gives %q", mode, got)
			}
		}
		if len(apply(Gunzip(9), text)) > 9 || len(apply(Unzlib(9), text)) > 9 || apply(Unzlib(len(text)+1), zlibOf(text)) != text {
			t.Error("inflating gives another size")
		}
		for name, transform := range ByKeyword {
			got := apply(transform, text)
			for line := range strings.Lines(got) {
				if transform.Keeps == Substring && !strings.Contains(text, got) || transform.Keeps == EachLine && !strings.Contains(text, line) {
					t.Errorf("%s gives %q", name, got)
				}
			}
		}
	})
}
