package rarity

import (
	"bytes"
	"math/rand/v2"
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

func TestPiecesAgreeWithOf(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var pieces Pieces
	for round := range 200 {
		text, ignoresCase := make([]byte, 1+r.IntN(4000)), round%2 == 0
		for i := range text {
			text[i] = byte(r.IntN(1 + round))
		}
		pieces.Reset(text, ignoresCase)
		at := r.IntN(len(text))
		length := min(len(text)-at, r.IntN(40))
		if got, want := pieces.At(at, length), Of(text[at:at+length], ignoresCase); got != want {
			t.Fatalf("round %d: got %d, want %d", round, got, want)
		}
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
