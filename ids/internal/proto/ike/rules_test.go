package ike_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	talk := func(turns ...string) dialogue.Dialogue { return dialogue.Dialogue{UDP: true, Port: 500, Turns: turns} }
	padded := []byte(v1[0] + "!")
	padded[27]++ // the size in the header
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.IKE1(), dialogue.IKE2(),
		talk(dialogue.IKE2First.Message(dialogue.IKE2Association(1, 1, 3, 2, 1, 3, 1, 4, 2))),
		talk(dialogue.IKE2First.Message(dialogue.IKE2Association(2, 2, 0, 9, 1))),
		talk(v1[0], dialogue.IKE1Later.Message(dialogue.IKE1Association(7, 5))),
		talk(string(padded)),
		talk(v1[0], v1[1][:40]),
	))
}
