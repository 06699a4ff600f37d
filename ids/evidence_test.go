package ids_test

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

func sha256Of(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// storedIn returns the contents of a folder's files, which must be named by their hashes and not be executable.
func storedIn(t *testing.T, folder string) (contents []string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if info, _ := entry.Info(); entry.Name() != sha256Of(string(data)) || info.Mode()&0o111 != 0 {
			t.Errorf("%s has the mode %v, and the hash %s", path, info.Mode(), sha256Of(string(data)))
		}
		contents = append(contents, string(data))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(contents)
	return contents
}

func expectStored(t *testing.T, folder string, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got := storedIn(t, folder); !slices.Equal(got, want) {
		t.Errorf("stored %.20q, want %.20q", got, want)
	}
}

func mailWith(attachments ...string) string {
	var mail strings.Builder
	mail.WriteString("Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee below.\r\n")
	for pair := range slices.Chunk(attachments, 2) {
		mail.WriteString("--b\r\nContent-Disposition: attachment; filename=" + pair[0] + "\r\nContent-Transfer-Encoding: base64\r\n\r\n")
		for line := range slices.Chunk([]byte(pair[1]), 57) {
			mail.WriteString(base64.StdEncoding.EncodeToString(line) + "\r\n")
		}
	}
	return mail.String() + "--b--\r\n.\r\n"
}

func sendMail(c *traffic.Capture, from, mail string) {
	converse(c, from, "192.0.2.25:25", "220 hello\r\n", "EHLO me\r\n", "250 ok\r\n", "MAIL FROM:<ceo@sender.example>\r\n", "250 ok\r\n",
		"DATA\r\n", "354 go\r\n", mail, "250 ok\r\n")
}

func TestExtractStoresEveryFileWhole(t *testing.T) {
	plain, packed, attached := noise(3<<20), strings.Repeat("padding ", 1<<18)+"end", noise(1<<20+1)
	c := services()
	c.Exchange("10.0.0.2:1", web, traffic.Get("a", "/../../plain"), traffic.OK(plain))
	c.Exchange("10.0.0.2:2", web, traffic.Get("a", "/again"), traffic.OK(plain))
	c.Exchange("10.0.0.2:3", web, traffic.Get("a", "/packed"), traffic.Chunked(traffic.Gzip(packed), 100, "Content-Encoding: gzip"))
	sendMail(c, "10.0.0.2:4", mailWith("first", attached, "second", "small"))

	folder := filepath.Join(t.TempDir(), "new")
	_, stats := read(t, newEngine(t, loadText(t, silentRule), ids.Options{Extract: folder}), c)
	expectStored(t, folder, plain, packed, attached, "small", "MZ by mail", "MZ by ftp", "MZ by smb", "MZ by form")
	if stats.FilesStored != 9 {
		t.Errorf("%d files are counted", stats.FilesStored)
	}
}

func TestRangesAreJoined(t *testing.T) {
	var c traffic.Capture
	const whole = "0123456789"
	for i, r := range [][2]int{{6, 10}, {0, 4}, {3, 7}} {
		reply := traffic.OK(whole[r[0]:r[1]], fmt.Sprintf("Content-Range: bytes %d-%d/10", r[0], r[1]-1))
		c.Exchange(fmt.Sprint("10.0.0.1:", 1+i), web, traffic.Get("a", "/file"), strings.Replace(reply, "200 OK", "206 Partial", 1))
	}
	folder := t.TempDir()
	read(t, newEngine(t, loadText(t, silentRule), ids.Options{Extract: folder}), &c)
	expectStored(t, folder, whole, "6789", "0123", "3456")
}

func TestTheQuotaHoldsAndIsNamed(t *testing.T) {
	var c traffic.Capture
	for i, size := range []int{50_000, 300_000, 60_000, 10_000} {
		c.Exchange(fmt.Sprint("10.0.0.1:", 1+i), web, traffic.Get("a", "/"), traffic.OK(noise(size)))
	}
	rules := load(t, ids.RuleOptions{Files: []ids.RuleFile{{Name: "a.rules", Data: []byte(silentRule)}}, Settings: map[string]string{"file-quota": "100kb"}})
	for batchSize := 20_000; batchSize < 500_000; batchSize += 20_000 { // which decides what is in transit when a file is kept
		folder := t.TempDir()
		_, stats := read(t, ids.EngineWithBatches(t, rules, ids.Options{Extract: folder, Workers: 1}, batchSize), &c)
		expectStored(t, folder, noise(50_000), noise(10_000))
		if stats.FilesOverQuota != 2 || !strings.Contains(strings.Join(stats.Unseen, "\n"), "2 files not stored, at the quota of 100 KiB") {
			t.Errorf("batches of %d bytes: got %+v", batchSize, stats)
		}
	}
}

func TestRulesPickTheFilesToStore(t *testing.T) {
	var c traffic.Capture
	sendMail(&c, "10.0.0.1:1", mailWith("a.exe", "program", "b.txt", "text", "c.bin", "%PDF-1.7"))
	c.Exchange(home, web, traffic.Post("a", "/one", "upload")+traffic.Get("a", "/two"), traffic.OK("first")+traffic.OK("second"))
	for options, want := range map[string][]string{
		`fileext:"exe"; filestore`:                              {"program"},
		`filemagic:"PDF document"; filestore; noalert`:          {"%PDF-1.7"},
		`file.data; content:"text"; filestore:to_server,tx`:     {"program", "text", "%PDF-1.7"},
		`file.data; content:"first"; filestore`:                 {"first"},
		`file.data; content:"first"; filestore:both,tx`:         {"upload", "first"},
		`http.uri; content:"/one"; filestore:to_client,flow`:    {"first", "second"},
		`file.data; content:"is not there"; filestore:both,ssn`: nil,
	} {
		folder := t.TempDir()
		read(t, newEngine(t, loadText(t, "alert tcp any any -> any any ("+options+"; sid:1;)"), ids.Options{StateFolder: folder}), &c)
		t.Run(options, func(t *testing.T) { expectStored(t, folder, want...) })
	}
	_, stats := read(t, newEngine(t, loadText(t, `alert tcp any any -> any any (fileext:"exe"; filestore; sid:1;)`), ids.Options{}), &c)
	if !strings.Contains(strings.Join(stats.Unseen, "\n"), "picked by a rule and not stored") {
		t.Errorf("without a folder: %q", stats.Unseen)
	}
}

func TestARuleFiresForEachFileThatItMatches(t *testing.T) {
	var c traffic.Capture
	sendMail(&c, home, mailWith("a.exe", "one", "b.txt", "two", "c.exe", "three"))
	expect(t, &c, counts{1: 2, 2: 1, 3: 1, 4: 2},
		`alert smtp any any -> any any (fileext:"exe"; sid:1;)`,
		`alert smtp any any -> any any (fileext:"exe"; file.data; content:"three"; sid:2;)`,
		`alert smtp any any -> any any (file.data; content:"one"; file.data; content:"two"; sid:3;)`,
		`alert smtp any any -> any any (filesize:3; sid:4;)`)
}

func TestFileKeywords(t *testing.T) {
	var c traffic.Capture
	c.Exchange(home, web, traffic.Get("a", "/Report.PDF"), traffic.OK(traffic.Gzip("%PDF-1.7 report"), "Content-Encoding: gzip"))
	c.Exchange("10.0.0.1:2", web, traffic.Get("a", "/cut"), traffic.OK(strings.Repeat("x", 5000))[:3000])
	ruletest.Check(t, "internal/filestore/testdata/keywords.txt", &c)
}

func TestListsOfHashesAsTheyAreSaved(t *testing.T) {
	large := noise(2 << 20)
	var c traffic.Capture
	c.Exchange(home, web, traffic.Get("a", "/"), traffic.OK(large))
	sum := fmt.Sprintf("%x", md5.Sum([]byte(large)))
	folder := t.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	options := ids.RuleOptions{Paths: []string{write("a.rules", `alert http any any -> any any (filemd5:list; sid:1;)`)}}
	for _, list := range []string{sum, "\ufeff" + strings.ToUpper(sum) + "\r\n\r\n", "# listed\n" + sum + "  a.exe\n", `"` + sum + `",a.exe`} {
		write("list", list)
		if events, _ := read(t, newEngine(t, load(t, options), ids.Options{}), &c); len(events) != 1 {
			t.Errorf("%q gives %d alerts", list, len(events))
		}
	}
	write("list", sum+"\n"+sha256Of(large))
	if _, err := ids.LoadRules(options); !strings.Contains(fmt.Sprint(err), "list: line 2 does not start with 32") {
		t.Errorf("got %v", err)
	}
}

func TestRecordsOfFilesAndStatistics(t *testing.T) {
	var c traffic.Capture
	c.Exchange(home, web, traffic.Get("a", "/whole"), traffic.OK(traffic.Gzip("unpacked"), "Content-Encoding: gzip"))
	c.Exchange("10.0.0.1:2", web, traffic.Get("a", "/cut"), strings.TrimSuffix(traffic.OK("0123456789"), "789"))
	events, _ := read(t, newEngine(t, loadText(t, silentRule), ids.Options{Log: []string{"fileinfo", "stats"}}), &c)
	for _, want := range []string{
		`"fileinfo":{"filename":"/whole","gaps":false,"state":"CLOSED","stored":false,"size":8,"tx_id":0}`,
		`"fileinfo":{"filename":"/cut","gaps":false,"state":"TRUNCATED","stored":false,"size":7,"tx_id":0}`,
		fmt.Sprintf(`"event_type":"stats","stats":{"uptime":0,"decoder":{"pkts":%d,`, len(c.Frames)),
	} {
		if !strings.Contains(eveOf(events), want) || len(events) != 3 {
			t.Errorf("%s is not in\n%s", want, eveOf(events))
		}
	}
}

func TestAnAlertCarriesItsPayloadAndPacket(t *testing.T) {
	var c traffic.Capture
	c.Add(traffic.Datagram(home, web, "a\x00\x1b mark\n"))
	rules := loadText(t, `alert udp any any -> any any (content:"mark"; sid:1;)`)
	events, _ := read(t, newEngine(t, rules, ids.Options{AlertPayload: true, AlertPacket: true}), &c)
	var got struct {
		Payload, Packet []byte
		Printable       string `json:"payload_printable"`
	}
	if err := json.Unmarshal(events[0].AppendEVE(nil), &got); err != nil {
		t.Fatal(err)
	}
	if string(got.Payload) != "a\x00\x1b mark\n" || got.Printable != "a.. mark\n" || !bytes.Equal(got.Packet, c.Frames[0].Data) {
		t.Errorf("got %s", eveOf(events))
	}
	if a := events[0].Alert; a.Excerpt[a.Marked[0]:a.Marked[1]] != "mark" {
		t.Errorf("%v is marked in %q", a.Marked, a.Excerpt)
	}
}

func TestTheRecordedFlowsAlertAgain(t *testing.T) {
	rules := loadText(t,
		`alert http any any -> any any (msg:"Late in its flow"; file.data; content:"secret page"; sid:1;)`,
		`alert udp any any -> any any (content:"several fragments"; sid:2;)`,
		`alert icmp any any -> any any (content:"ping"; sid:3;)`)
	var first []byte
	for _, workers := range []int{1, 3} {
		var recorded bytes.Buffer
		events, stats := read(t, ids.EngineWithMemory(t, rules, ids.Options{Workers: workers, AlertCapture: &recorded}, 700, 0), crowd(1))
		if first == nil {
			first = recorded.Bytes()
		}
		if comments := bytes.Count(first, []byte("[1:1:0] Late in its flow [priority 3] file.data at")); comments != countAlerts(events)[1] || !bytes.Equal(first, recorded.Bytes()) {
			t.Errorf("with %d workers: %d comments for %v, or another file", workers, comments, countAlerts(events))
		}
		again := counts{}
		recordedStats, err := newEngine(t, rules, ids.Options{}).Read(t.Context(), &recorded, func(e *ids.Event) error {
			again[e.Alert.SID]++
			return nil
		})
		if err != nil || !maps.Equal(again, countAlerts(events)) || len(again) != 3 || recordedStats.Flows > uint64(len(events)) || recordedStats.Flows == stats.Flows {
			t.Errorf("%v from %d flows, then %v from %d: %v", countAlerts(events), stats.Flows, again, recordedStats.Flows, err)
		}
	}
}

func TestAFilterLeavesPacketsTheirNumbers(t *testing.T) {
	var c traffic.Capture
	c.Add(traffic.Datagram(home, "192.0.2.1:1", "mark"), traffic.Datagram(home, "192.0.2.1:2", "mark"))
	rules := loadText(t, `alert udp any any -> any any (content:"mark"; sid:1;)`)
	events, stats := read(t, newEngine(t, rules, ids.Options{Filter: "not port 1"}), &c)
	if len(events) != 1 || events[0].Packet != 2 || !slices.Contains(stats.Unseen, "1 packet left out by the filter") {
		t.Errorf("got %q and\n%s", stats.Unseen, eveOf(events))
	}
}
