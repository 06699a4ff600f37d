package mqtt_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	c := dialogue.Capture(dialogue.MQTT(5), dialogue.Dialogue{Port: 1883, Turns: []string{dialogue.MQTTPacket(0xc0)}})
	ruletest.Check(t, "testdata/keywords.txt", c)
}
