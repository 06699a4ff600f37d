//go:build peer

package peertest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

type fileRecord struct {
	From int `json:"src_port"`
	To   int `json:"dest_port"`
	File *struct {
		Filename, State, SHA256 string
		Size                    int
		Gaps                    bool
	} `json:"fileinfo"`
}

func (r fileRecord) name() string { return fmt.Sprint(r.From, r.To, r.File.Filename) }

// storingAll makes Suricata store every file, and lifts the limits at which it would cut them.
var storingAll = []string{
	"outputs.6.file-store.enabled=yes", "outputs.6.file-store.force-filestore=yes", "stream.reassembly.depth=0",
	"app-layer.protocols.http.libhtp.default-config.request-body-limit=0", "app-layer.protocols.http.libhtp.default-config.response-body-limit=0",
}

func TestExtractedFilesHaveSuricatasHashes(t *testing.T) {
	t.Parallel()
	rules := silentRules(t, nil)
	whole := 0
	for _, capture := range sharedCaptures(t) {
		folder := t.TempDir()
		holed := map[string]bool{} // Suricata takes some such files for whole
		for _, r := range decodeAll[fileRecord](t, runPinspot(t, rules, ids.Options{Extract: folder, Log: []string{"fileinfo"}}, capture)) {
			holed[r.name()] = holed[r.name()] || r.File.Gaps
		}
		for _, r := range decodeAll[fileRecord](t, eveIn(t, runSuricata(t, capture, storingAll...))) {
			if r.File == nil || r.File.State != "CLOSED" || r.File.Gaps || holed[r.name()] {
				continue
			}
			whole++
			if info, err := os.Stat(filepath.Join(folder, r.File.SHA256)); err != nil || info.IsDir() {
				t.Errorf("%s: %+v was not extracted", filepath.Base(capture), *r.File)
			}
		}
	}
	if t.Logf("Suricata has %d whole files", whole); whole == 0 {
		t.Fail()
	}
}

func TestWiresharkShowsEachAlertOnItsPacket(t *testing.T) {
	rules, err := ids.LoadRules(ids.RuleOptions{})
	must(t, err)
	var recorded bytes.Buffer
	eve := runPinspot(t, rules, ids.Options{AlertCapture: &recorded}, filepath.Join(testenv.Root(t), "examples", "ids", "break-in.pcap"))

	tshark := exec.CommandContext(t.Context(), "tshark", "-n", "-r", "-", "-T", "fields", "-e", "ip.src", "-e", "frame.comment")
	tshark.Stdin = &recorded
	shown, err := tshark.Output()
	must(t, err)
	type alert struct {
		Source string `json:"src_ip"`
		Alert  struct{ Signature string }
	}
	alerts := decodeAll[alert](t, eve)
	for _, a := range alerts {
		isOnPacket := false
		for line := range strings.Lines(string(shown)) {
			isOnPacket = isOnPacket || strings.HasPrefix(line, fmt.Sprint(a.Source, "\t")) && strings.Contains(line, a.Alert.Signature)
		}
		if !isOnPacket {
			t.Errorf("%+v is not in\n%s", a, shown)
		}
	}
	if len(alerts) == 0 {
		t.Error("there is no alert")
	}
}
