package websocket_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	odd := dialogue.WebSocket()
	odd.Turns = append(dialogue.WSOpening(), dialogue.WSMasked(dialogue.WSFinal|dialogue.WSCompressed|dialogue.WSText, "\xff\xff"))
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(dialogue.WebSocket(), odd))
}
