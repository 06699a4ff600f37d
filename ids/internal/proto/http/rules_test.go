package http_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestKeywords(t *testing.T) {
	odd := dialogue.Dialogue{Port: 80, Turns: []string{"GET / HTTP/1.1\r\n\r\n", traffic.OK("text", "Content-Encoding: odd")}}
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(dialogue.HTTP1(), odd))
}
