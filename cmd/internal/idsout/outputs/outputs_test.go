package outputs

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/ids"
)

var types = []string{"anomaly", "bittorrent_dht", "dhcp", "dns", "fileinfo", "flow", "ftp", "ftp_data", "http", "stats", "tls"}

func read(t testing.TB, config string) (*Plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "suricata.yaml")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, Options{Types: types})
}

func mustRead(t *testing.T, config string) *Plan {
	t.Helper()
	plan, err := read(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// eve is a configuration with one log.
func eve(options string) string { return "outputs:\n- eve-log: {enabled: yes, " + options + "}\n" }

func kinds(log *Log) string {
	maps.DeleteFunc(log.Choice.Kinds, func(_ string, isTaken bool) bool { return !isTaken })
	return strings.Join(slices.Sorted(maps.Keys(log.Choice.Kinds)), " ")
}

func needs(plan *Plan) string {
	list := plan.Hashes
	for _, key := range slices.Sorted(maps.Keys(plan.Settings)) {
		list = append(list, key+"="+plan.Settings[key])
	}
	return strings.Join(list, " ")
}

func TestTypes(t *testing.T) {
	for _, c := range []struct{ config, kinds, types, settings string }{
		{eve("types: [alert, dns]"), "alert dns", "dns", ""},
		{eve("types: [alert: {tagged-packets: yes}, dns: {enabled: no}, flow]"), "alert flow packet", "flow", ""},
		{eve("types: [alert, http2, doh2, bittorrent-dht, ftp]"), "alert bittorrent_dht doh2 ftp ftp_data http2", "bittorrent_dht dns ftp ftp_data http", ""},
		{eve("types: [alert, files: {force_hash: [MD5]}]"), "alert fileinfo", "fileinfo", "md5"},
		{eve("types: [alert, dns: {version: 2}, dhcp: {extended: True}]"), "alert dhcp dns", "dhcp dns", "pinspot.dhcp-log-extended=yes pinspot.dns-log-version=2"},
		{eve("types: [alert, anomaly]"), "alert anomaly.applayer", "anomaly", ""},
		{eve("types: [alert, anomaly: {types: {stream: yes, applayer: no}}]"), "alert anomaly.stream", "anomaly", "pinspot.anomaly-stream=yes"},
		{eve("types: [alert, stats]") + "stats: {enabled: no}", "alert", "", ""},
		{eve("types: [alert, dns: {version: 2}]") + "outputs.0.eve-log.types.1.dns.enabled: no", "alert", "", ""},
		{"\ufeff" + strings.ReplaceAll(eve("types: [alert, dns]"), "\n", "\r\n"), "alert dns", "dns", ""},
	} {
		plan := mustRead(t, c.config)
		got := fmt.Sprintf("%s; %s; %s; %q", kinds(plan.Logs[0]), strings.Join(plan.Types, " "), needs(plan), plan.Warnings)
		if want := fmt.Sprintf("%s; %s; %s; []", c.kinds, c.types, c.settings); got != want {
			t.Errorf("%s\n got %s\nwant %s", c.config, got, want)
		}
	}
}

func TestOneWarningForWhatIsNotHonoured(t *testing.T) {
	plain := eve("types: [alert]")
	for config, want := range map[string]string{
		plain + "- pcap-log: {enabled: yes, limit: 1gb}":                     "--alert-pcap",
		plain + "- eve-log: {enabled: yes, filetype: redis, threaded: yes}":  "eve-log to redis is not written",
		plain + "- fast:\n  enabled: yes":                                    "indented",
		plain + "- eve-log: {enabled: yes}":                                  "has no types",
		plain + "sensor-name: roof":                                          "sensor-name",
		eve("types: [dns]"):                                                  "no enabled output takes alerts",
		eve("types: [alert, netflow: {x: y}]"):                               "netflow",
		eve("types: [alert], xff: {enabled: yes, mode: overwrite}"):          "eve-log.xff",
		eve("types: [alert], community-id: yes, community-id-seed: 7"):       "the seed is 0",
		eve("types: [alert: {metadata: {flow: yes, rule: {raw: yes}}}]"):     "alert.metadata.rule.raw",
		eve("types: [alert: {paylaod: yes}]"):                                "alert.paylaod",
		eve("types: [alert, http: {custom: [Accept, Cookie]}]"):              "http.custom",
		eve("types: [alert, dns, dns: {version: 2}]"):                        "the value of the first, 3",
		eve("types: [alert, tls: {extended: no}, tls: {extended: no}]"):      "tls.extended",
		plain + "- pcap-log: {enabled: no}\n- lua: {scripts: [a]}":           "",
		eve("types: [alert], xff: {enabled: no, mode: overwrite}"):           "",
		eve("types: [alert], community-id-seed: 7, level: Info"):             "",
		eve("types: [alert, http: {extended: yes}, netflow: {enabled: no}]"): "",
		eve("types: [alert, stats: {totals: yes, threads: no, deltas: no}]"): "",
		eve("types: [alert], redis: {port: 1, pipelining: {enabled: yes}}"):  "",
	} {
		got := mustRead(t, config).Warnings
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%s\nwarns %q, want %q", config, got, want)
		}
	}
}

func TestAnItemWithEmptyOptionsIsNotLostInSilence(t *testing.T) {
	plan := mustRead(t, eve("types: [dns: {}, alert: {payload: yes}]"))
	if !plan.Logs[0].Choice.Kinds["dns"] && len(plan.Warnings) == 0 {
		t.Error("neither dns nor a warning")
	}
}

func TestErrors(t *testing.T) {
	for config, want := range map[string]string{
		"vars: {}\nx: y":                                                  "no eve-log or fast output is enabled",
		eve("filetype: redis"):                                            "eve-log to redis is not written",
		"outputs: [fast: {enabled: maybe}]":                               `fast.enabled is "maybe", and must be yes or no`,
		eve("filemode: 999"):                                              "eve-log.filemode",
		eve("filename: eve-%Q.json"):                                      `"%Q"`,
		eve("rotate-interval: often"):                                     "eve-log.rotate-interval",
		eve("filetype: syslog, facility: local9"):                         "local7",
		eve("types: [dns: {version: 4}]"):                                 "2 or 3",
		eve("types: [files: {force-hash: [crc]}]"):                        "files.force-hash",
		eve("filetype: unix_dgram, filename: " + strings.Repeat("x", 99)): "at most 107 bytes",
	} {
		if _, err := read(t, config); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "suricata.yaml: ") {
			t.Errorf("%s\ngives %v, want %q", config, err, want)
		}
	}
}

func TestSocketsAndSyslog(t *testing.T) {
	t.Chdir(t.TempDir())
	plan := mustRead(t, `default-log-dir: .
outputs:
- eve-log: {enabled: yes, filetype: unix_dgram, filename: eve.sock, types: [dns]}
- fast: {enabled: yes, filetype: unix_dgram, filename: fast.sock}
- eve-log: {enabled: yes, filetype: syslog, identity: roof, facility: local5, level: Alert, prefix: "@cee: ", types: [alert]}`)
	plan.Logs[2].Socket.Path = "syslog.sock"

	wants := map[string][]string{
		"eve.sock":    {`"event_type":"dns"`},
		"fast.sock":   {"[1:7:0] Knock"},
		"syslog.sock": {"<169>", " roof[", `]: @cee: {"timestamp"`, `"signature":"Knock"`},
	}
	readers := map[string]net.PacketConn{}
	for path := range wants {
		conn, err := net.ListenPacket("unixgram", path)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close() //nolint:errcheck // it only reads
		readers[path] = conn
	}
	var logs idsout.Logs
	err := errors.Join(
		plan.Open(t.Context(), &logs, func(err error) { t.Error(err) }),
		logs.Write(&ids.Event{Type: "flow"}),
		logs.Write(&ids.Event{Type: "alert", Alert: &ids.Alert{GID: 1, SID: 7, Message: "Knock"}}),
		logs.Write(&ids.Event{Type: "dns"}),
	)
	losses, closeErr := logs.Close()
	if err != nil || closeErr != nil || len(losses) > 0 {
		t.Fatal(err, closeErr, losses)
	}
	for path, conn := range readers {
		message := make([]byte, 4096)
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		n, _, err := conn.ReadFrom(message)
		for _, want := range wants[path] {
			if !strings.Contains(string(message[:n]), want) {
				t.Errorf("%s got %q, %v; want %q in it", path, message[:n], err, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(eve("filename: '%Y', rotate-interval: 3h, filemode: 600, types: [alert: {payload: yes}, files: {force-hash: [md5]}, dns]"))
	f.Add("outputs.3.fast: {enabled: yes, filetype: syslog}")
	f.Fuzz(func(t *testing.T, config string) {
		if strings.Contains(config, "include") {
			t.Skip("it would open any file")
		}
		plan, err := read(t, config)
		if err == nil && slices.ContainsFunc(plan.Logs, func(log *Log) bool { return (log.File == nil) == (log.Socket == nil) }) {
			t.Error("a log has no place, or two")
		}
	})
}
