package smtp_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	c := dialogue.Capture(dialogue.SMTP(), dialogue.Dialogue{Port: 25, Turns: []string{
		"", "220 mx.example\r\n",
		"EHLO odd.example\r\n", "250 ok\r\n",
		"STARTTLS\r\n", "454 not now\r\n",
		"HELO odd.example\r\n", "250 ok\r\n",
		"BDAT many\r\n", "501 what\r\n",
		"DATA\r\n", "554 no recipients\r\n",
		"NOOP\r\n", "pardon?\r\n",
	}})
	ruletest.Check(t, "testdata/keywords.txt", c)
}
