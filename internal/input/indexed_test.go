package input

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/packing"
)

func member(name, content string) packing.Member {
	return packing.Member{Name: name, Content: []byte(content)}
}

func TestIndexedArchives(t *testing.T) {
	gnu := packing.Ar(member("/", "x"), member("//", "a_long_name.o/\nd/b.o/\n"), member("odd.o/", "abc"), member("/15", "de"), member("/0", ""))
	zipped := packing.Zip(member("d/", ""), member("d/a", "abc"), member("../b", "de"))
	directory := bytes.Index(zipped, []byte("PK\x01\x02"))
	withSecondEntry := func(offset int, value byte) []byte {
		const entrySize = 46
		changed := slices.Clone(zipped)
		changed[directory+entrySize+len("d/")+offset] = value
		return changed
	}
	const flagsAt, methodAt, offsetAt = 8, 10, 42
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"GNU":             {gnu, "t/(symbols)=1 t/(names)=22 t/odd.o=3 t/d/b.o=2 t/a_long_name.o=0"},
		"Windows":         {packing.Ar(member("/", ""), member("/", ""), member("//", "a.obj\x00b.obj\x00"), member("/6", "abc")), "t/(symbols)=0 t/(symbols)=0 t/(names)=12 t/b.obj=3"},
		"BSD":             {packing.Ar(member("#1/8", "a b.o\x00\x00\x00abc"), member("c.o", "de")), "t/a b.o=3 t/c.o=2"},
		"empty":           {packing.Ar(), ""},
		"cut in content":  {packing.Ar(member("a", "abcd"))[:70], "t/a=2 t: ar data is truncated"},
		"cut in header":   {packing.Ar(member("a", "abcd"))[:40], "t: the ar header at byte 8 cannot be read: EOF"},
		"no table":        {packing.Ar(member("/7", "")), "t: the ar header at byte 8 has a name that leads nowhere"},
		"no header":       {append(packing.Ar(member("a", "ab")), make([]byte, 60)...), "t/a=2 t: the ar header at byte 70 is damaged"},
		"zip":             {zipped, "t/d/a=3 t/../b=2"},
		"encrypted":       {withSecondEntry(flagsAt, 1), "t/d/a: it is encrypted t/../b=2"},
		"other method":    {withSecondEntry(methodAt, 98), "t/d/a: zip's method 98 of compression is not read t/../b=2"},
		"no directory":    {zipped[:directory], "t: the zip archive's directory is missing or damaged t/d/a=3 t/../b=2"},
		"joined":          {slices.Concat(packing.Zip(member("first", "a")), zipped), "t/first=1 t/d/a=3 t/../b=2"},
		"no local header": {withSecondEntry(offsetAt+1, 1), "t/d/a=3 t/../b=2 t/d/a: its header is missing or damaged"},
		"overlapping":     {withSecondEntry(offsetAt, 0), "t/d/a=3 t/../b=2 t: 1 of its members lie within others, as in a zip bomb, and were not unpacked"},
		"Windows' names":  {packing.Zip(member(`d\r`+"\x82sum\x82", "a"), member("/etc/a", "")), "t/d/résumé=1 t/etc/a=0"},
		"rpm":             {packing.RPM([]byte("abc")), "t/(payload)=3"},
		"rpm cut short":   {packing.RPM(nil)[:120], "t: the rpm header at byte 120 is damaged or cut short"},
	} {
		var got []string
		for file, err := range Members("t", c.data, nil) {
			if err != nil {
				got = append(got, file.Name+": "+err.Error())
			} else {
				got = append(got, fmt.Sprintf("%s=%d", file.Name, len(content(t, file))))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, strings.Join(got, " "), c.want)
		}
	}
}

func TestMagicAloneIsNoDistinctiveFormat(t *testing.T) {
	for _, magic := range Magics() {
		for _, filling := range []string{"\x00", "text "} {
			format := IdentifyEmbedded(slices.Concat(magic, bytes.Repeat([]byte(filling), FormatHeadSize)))
			if format != nil && format.isDistinctive {
				t.Errorf("%q, then %q, is taken for %s", magic, filling, format.Name())
			}
		}
	}
}
