package bittorrent_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	broken := dialogue.DHT()
	broken.Port = 6882
	broken.Turns = []string{broken.Turns[0][:40]}
	c := dialogue.Capture(dialogue.DHT(), broken)
	ruletest.Check(t, "testdata/keywords.txt", c)
}
