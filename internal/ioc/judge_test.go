package ioc

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func verdictIn(value, context string) Verdict {
	before, after, _ := strings.Cut(strings.ReplaceAll(context, "·", " "), "§")
	var judge Judge
	judge.Reset([]byte(before + value + after))
	return judge.Verdict(KindOf(value), len(before), len(before+value))
}

// In a context, § is the value and · a space.
func TestBoundaries(t *testing.T) {
	for _, c := range []struct{ value, alone, doubtful, part string }{
		{
			"bad.example", `§ cdn.§ §. §." //§:80 @§/ §.443:· §.https·>· §-1A2B3C4D.pf`,
			`§_access.log https_§_0.db §%2Eorg §.80·`, `not§ my-§ my_§ §.org §s §-x §.1 §.https`,
		},
		{
			"bad.example", `%2F§ %252F§ %25252F§ %u0027§ \u0027§ \x22§ \042§ =3D§ =0A§ #011§ _x000A_§_x000D_ hosts:\n§ a\tb\t§`,
			"=20§ ^I§ `n§ " + `a\\n§ C:\n§ \b§ \0§`, `%41§ %2541§ \u0041§ \x2d§ =10§ =3d§ #101§ C:\Tools\n§ "C:\\Tools\\n§ \o§`,
		},
		{"bad.example", "\x1b[31m§\x1b[0m \x1b[1;38;5;9m§ \x1b[m§ \x1b[K§ #033[m§ [01;31m§", "", "[m§ 31m§"},
		{
			"bad.example", "\x0b§sid \x00\x00\x00\x0b§1 \x10\x0b§_", "\x01§sid\x02 \x01user§\x02 \x00§sid\x80\x00",
			"\x0enot§\x01 \x00§s\x00 \x01not§\x00 \x01§.org\x02 \x01·not§· é§sé",
		},
		{"10.1.1.1", `§ §:80 §. =§/24 §.nip.io ::ffff:§ %20§ #011§#015 \x22§ §.443 §.22:· §.7·>·`, "§.80· =20§", "§2 1§ 1.§ §.5 §.443.1 §.70000 \x00§2\x00"},
		{"3.0.113.7", "%20§", "", "=20§"},
		{"2001:db8::1", `§ [§]:80 src:§ IPv6:§ ":§ §: §. §.443 \u0022§`, "", "§0 §a §:2 1§ fe80:§ ::§ §.2"},
		{"2001:db8:0:0:0:0:0:1", "§:443 6:§", "", "§0"},
		{md5, "§ 0x§ §.exe md5=§ 0000§ §00000000, \\x22§ \x10·§f", "", "\x10!§f\x94 §0 a§ 10000§ §00001"},
		{"http://bad.example/a", "§ §?q §/b x§ §%20 §_x000D_", "", "§b §.php §_b §.443"},
		{"http://bad.example/", "§ §index", "", ""},
		{"bad.example/a", "//§ www.§", "", "not§"},
		{"10.1.1.1/a", "//§", "", "1§ 1.§"},
		{"eve@bad.example", "<§> §. \\n§", "", "st§ adam.§ §.org"},
		{"mutex", "a§b", "", ""},
	} {
		for want, contexts := range map[Verdict]string{Alone: c.alone, Doubtful: c.doubtful, PartOfOther: c.part} {
			for context := range strings.FieldsFuncSeq(contexts, func(r rune) bool { return r == ' ' }) {
				if got := verdictIn(c.value, context); got != want {
					t.Errorf("%s in %q: got %d, want %d", c.value, context, got, want)
				}
			}
		}
	}
}

func TestAStringAmongThoseOfAProgramIsDoubtful(t *testing.T) {
	table := strings.Repeat("read·failedbad·address", 10)
	for context, want := range map[string]Verdict{
		table + "§" + table: Doubtful, table + "§\n" + table: PartOfOther, table + `"not§s"` + table: PartOfOther,
	} {
		if got := verdictIn("bad.example", context); got != want {
			t.Errorf("%s: got %d", context, got)
		}
	}
}

func sqliteVarint(n int) []byte {
	data := binary.AppendUvarint(nil, uint64(n))
	slices.Reverse(data)
	for i := range data {
		data[i] |= moreBit
	}
	data[len(data)-1] &^= moreBit
	return data
}

// sqliteRow has the id, which is stored as a null, and then these texts.
func sqliteRow(id int, columns ...string) string {
	header := []byte{0, 0}
	for _, column := range columns {
		header = append(header, sqliteVarint(firstBlobType+1+2*len(column))...)
	}
	header[0] = byte(len(header))
	record := string(header) + strings.Join(columns, "")
	return string(sqliteVarint(len(record))) + string(sqliteVarint(id)) + record
}

func TestTheColumnsOfSQLiteAreBoundaries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SampledFrom([]string{"bad.example", "10.1.1.1", md5}).Draw(t, "value")
		neighbours := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "12", ".org", strings.Repeat("title 1", 90)}), 0, 4)
		column := rapid.SampledFrom([]string{value, "x " + value, "1111" + value, value + "2"}).Draw(t, "column")
		columns := slices.Concat(neighbours.Draw(t, "before"), []string{column}, neighbours.Draw(t, "after"))
		page := "\x00\x00" + sqliteRow(rapid.IntRange(1, 1<<20).Draw(t, "id"), columns...) + sqliteRow(1, "next")

		var judge Judge
		judge.Reset([]byte(page))
		start := strings.Index(page, value)
		got := judge.Verdict(KindOf(value), start, start+len(value))
		if want := verdictOf(column == value || column[0] == 'x'); got != want {
			t.Fatalf("got %d in %q", got, page)
		}
	})
}

// FuzzJudge holds a judge that has seen other places to a fresh one.
func FuzzJudge(f *testing.F) {
	f.Add([]byte(sqliteRow(1, "a", "bad.example", "b")+`\\n%252F=3D#011`), uint8(1), uint16(8), uint16(11), uint16(2))
	f.Fuzz(func(t *testing.T, text []byte, kind uint8, start, size, other uint16) {
		end := int(start) + int(size) + 1
		if end > len(text) || int(other) >= len(text) {
			return
		}
		var fresh, used Judge
		fresh.Reset(text)
		used.Reset(text)
		used.Verdict(Hash, int(other), int(other)+1)
		k := Kind(kind) % (Network + 1)
		if fresh.Verdict(k, int(start), end) != used.Verdict(k, int(start), end) {
			t.Fatal("the verdict depends on an earlier one")
		}
	})
}
