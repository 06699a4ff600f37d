package rarity

import (
	"bytes"
	"testing"
)

func TestCommonPiecesRankBeforeRareOnes(t *testing.T) {
	for _, c := range []struct{ common, rare string }{
		{"\x00\x00\x00\x00", "\x01\x00\x00\x00"},
		{"\x01\x00\x00\x00", "\x9b\x00\x00\x00"},
		{"\xff\xff\xff\xff", "\xfb\xfb\xfb\xfb"},
		{"\x48\x89\x44\x24", "\x35\xb9\x79\x37"},
		{"tion", "zqxj"},
		{"name", "NAME"},
		{"a\x00\x00\x00", "a\x00b\x00"},
		{"pass", "passw"},
	} {
		common, rare := Of([]byte(c.common), false), Of([]byte(c.rare), false)
		if common >= rare {
			t.Errorf("%q has rarity %d, and %q %d", c.common, common, c.rare, rare)
		}
	}
}

func TestIgnoringCaseMakesOnlyLettersMoreCommon(t *testing.T) {
	upper, lower := Of([]byte("NAME"), true), Of([]byte("name"), true)
	if upper != lower || lower > Of([]byte("name"), false) {
		t.Errorf("without case, NAME has rarity %d and name %d", upper, lower)
	}
	if other := []byte("[\x01@\xc9"); Of(other, true) != Of(other, false) {
		t.Errorf("case counts in %q", other)
	}
}

func TestTheChancesOfAllPairsComeToAboutOne(t *testing.T) {
	sum := 0.0
	for pair := range 1 << 16 {
		sum += Of([]byte{byte(pair), byte(pair >> 8)}, false).Chance()
	}
	if sum < 0.7 || sum > 1 {
		t.Errorf("they come to %.2f", sum)
	}
}

func TestNoSortOverflowsIntoTheNext(t *testing.T) {
	for b := range 256 {
		piece := bytes.Repeat([]byte{byte(b)}, 1000)
		if whole, half := Of(piece, false), Of(piece[:500], false); whole <= half {
			t.Errorf("1000 of %#x have rarity %d, and 500 have %d", b, whole, half)
		}
	}
}
