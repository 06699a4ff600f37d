package imap_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	c := dialogue.Capture(dialogue.IMAP())
	ruletest.Check(t, "testdata/keywords.txt", c)
}
