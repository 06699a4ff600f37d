package rfb_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	c := dialogue.Capture(dialogue.RFB(), dialogue.Dialogue{Port: 5901, Turns: []string{"", "RFB 003.008\n", "RFB 003.008\n", "\x01\x1e", "\x1e"}})
	ruletest.Check(t, "testdata/keywords.txt", c)
}
