package pop3_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	c := dialogue.Capture(dialogue.POP3(), dialogue.Dialogue{Port: 110, Turns: []string{
		"", "+OK ready\r\n",
		"XYZZY\r\n", "-ERR what\r\n",
		"DELE\r\n", "-ERR which\r\n",
	}})
	ruletest.Check(t, "testdata/keywords.txt", c)
}
