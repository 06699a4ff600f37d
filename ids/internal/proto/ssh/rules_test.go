package ssh_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	talk := func(turns ...string) dialogue.Dialogue { return dialogue.Dialogue{Port: 22, Turns: turns} }
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.SSH(),
		talk("SSH-nothing\r\n"),
		talk("SSH-2.0-"+strings.Repeat("a", 300)+"\r\n"),
		talk(banner+"\x00\x00\x00\x01ab"),
		talk(banner+"\x00\x01\x00\x02\x04\x14more"),
	))
}

func TestTheRecordWaitsForHASSHOnlyIfARuleWantsIt(t *testing.T) {
	for option, wantsHash := range map[string]bool{"ssh.software": false, "ssh.hassh.string": true} {
		rule := `alert ssh any any -> any any (` + option + `; content:"absent"; sid:1;)`
		events := ruletest.Events(t, dialogue.Capture(dialogue.SSH()), ids.Options{Log: []string{"ssh"}}, rule)
		if len(events) != 1 {
			t.Fatalf("%d records", len(events))
		}
		if e := events[0]; e.Subject != "ToyClient_1.0" || (e.Field("ssh.server.hassh.hash") != "") != wantsHash {
			t.Errorf("with %s: %s", option, e.AppendEVE(nil))
		}
	}
}
