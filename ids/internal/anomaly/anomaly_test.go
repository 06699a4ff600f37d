package anomaly

import (
	"os"
	"strings"
	"testing"
)

func TestEveryEventIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/packets.md")
	if err != nil {
		t.Fatal(err)
	}
	raised, dormant, _ := strings.Cut(string(page), "### Events that are never raised")
	for _, event := range All() {
		name := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(event.String()), "decoder."), "stream.")
		part := raised
		if event.IsDormant() {
			part = dormant
		}
		if !strings.Contains(part, "`"+name+"`") {
			t.Errorf("%s is not listed where it belongs", name)
		}
		if found, _ := Named(strings.ToUpper(event.String())); found != event {
			t.Errorf("two events are named %s", event)
		}
	}
}
