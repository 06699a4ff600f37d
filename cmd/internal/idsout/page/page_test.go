package page

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/safetext"
)

func load(t *testing.T, text string) *ids.Rules {
	t.Helper()
	rules, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "test.rules", Data: []byte(text)}}})
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

const oneRule = `alert udp any any -> any any (content:"x"; sid:1;)` + "\n"

func render(t *testing.T, p *Page, run *Run) string {
	t.Helper()
	var html strings.Builder
	if err := p.Write(&html, run); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestAPageWithoutAlertsSaysHowMuchWasSeen(t *testing.T) {
	rules, some := load(t, oneRule), ids.Stats{Packets: 9}
	for _, c := range []struct {
		run         Run
		badge, says string
	}{
		{Run{Rules: rules, Stats: some}, "no alerts", "No alert from 1 rule<"},
		{Run{Rules: rules}, "not judged", "No packet was inspected"},
		{Run{Rules: rules, Stats: ids.Stats{Packets: 9, UnknownLink: 4, Malformed: 5}}, "not judged", "No packet was inspected"},
		{Run{Rules: rules, Stats: some, Err: errors.New("cut at <offset> 7")}, "incomplete", "cut at &lt;offset&gt; 7"},
		{Run{Rules: rules, Stats: some, Warnings: []string{"passed over a\u202e"}}, "partly inspected", `passed over a\xe2\x80\xae`},
		{Run{Rules: rules, Stats: ids.Stats{Packets: 9, Unseen: []string{"2 gaps"}}}, "partly inspected", "2 gaps"},
		{Run{Rules: rules, Stats: ids.Stats{Packets: 9, Limits: map[string]uint64{"regex": 1}}}, "partly inspected", "regex 1"},
		{Run{Rules: rules, Stats: ids.Stats{Packets: 9, Suppressed: 3}}, "partly inspected", "3 alerts held back"},
		{Run{Rules: load(t, oneRule+"alert ip any any -> any any (odd; sid:2;)"), Stats: some}, "partly inspected", "test.rules:2"},
	} {
		html := render(t, New(), &c.run)
		if !strings.Contains(html, `"badge">`+c.badge+"<") || !strings.Contains(html, c.says) {
			t.Errorf("the page of %+v lacks %q or %q", c.run, c.badge, c.says)
		}
	}
}

func TestEncryptedTrafficIsAGap(t *testing.T) {
	p := New()
	p.traffic.add("tls", 750)
	p.traffic.add("http", 250)
	s := p.summarise(&Run{Rules: load(t, oneRule), Stats: ids.Stats{Packets: 9}})
	if s.Badge != "partly inspected" || !strings.Contains(s.Gaps[0], "1 encrypted flow (tls) with 75% of the bytes") {
		t.Errorf("%s: %q", s.Badge, s.Gaps)
	}
}

func TestAFloodDoesNotPushARareAlertOff(t *testing.T) {
	p := New()
	p.bounds.alerts, p.bounds.files, p.bounds.details = budget{20, 5}, budget{1, 1}, budget{1, 1000}
	for i := range int64(100) {
		p.Note(&ids.Event{Type: "alert", Time: time.UnixMicro(i), FlowID: 1, Alert: &ids.Alert{SID: 1, Message: "Flood", Priority: 3}})
		p.Note(&ids.Event{Type: "fileinfo", FlowID: 2})
	}
	p.Note(&ids.Event{Type: "alert", FlowID: 3, Alert: &ids.Alert{SID: 2, Message: "Rare", Priority: 1}})
	p.Note(&ids.Event{Type: "fileinfo", FlowID: 3})

	last := p.alerts[len(p.alerts)-1]
	if len(p.alerts) != 21 || last.Rule != 1 || last.IsBare || p.rules[0].Count != 100 || len(p.files) != 2 || p.files[1].Flow != 3 {
		t.Errorf("%d alerts, the last %+v; files %+v", len(p.alerts), last, p.files)
	}
	if want := (span{20, 99, 80}); p.leftOut.alerts != want {
		t.Errorf("left out %+v, want %+v", p.leftOut.alerts, want)
	}
	html := render(t, p, &Run{Rules: load(t, oneRule), Stats: ids.Stats{Packets: 9, Alerts: 101}})
	for _, want := range []string{"101 alerts", "<h1>Rare", "80 alerts past the first 20", "99 files past", "11 transactions past"} {
		if !strings.Contains(html, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestPayloadsPastTheirBoundAreCounted(t *testing.T) {
	p := New()
	p.bounds.payloads = budget{4, 0}
	var alerts [3]alert
	for i, encoded := range []string{"YWJj", "ZGVm", "YWJj"} {
		p.addPayload(&alerts[i], encoded, new(ids.Alert), false)
	}
	if alerts[0].Payload != 1 || !alerts[1].IsPayloadLeftOut || alerts[2].Payload != 1 || p.leftOut.payloads != 1 {
		t.Errorf("%+v", alerts)
	}
}

func TestAnyRecordBecomesFields(t *testing.T) {
	p := New()
	var got []string
	record := `{"src_ip":"::1","alert":{"gid":1,"context":{"who":"x"}},"novel":{"id":18446744073709551615,"tags":["a","b\u202e"],"parts":[{"n":1},{"n":{"m":true}}]}}`
	for pair := range slices.Chunk(p.fieldsOf([]byte(record)), 2) {
		got = append(got, p.texts.all()[pair[0]]+"="+p.texts.all()[pair[1]])
	}
	want := `[context.who=x novel.id=18446744073709551615 novel.tags=a novel.tags=b\xe2\x80\xae novel.parts[0].n=1 novel.parts[1].n.m=true]`
	if fmt.Sprint(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
	}

	fields := p.fieldsOf([]byte(`{"many":["` + strings.Repeat("é", maxValue) + `"` + strings.Repeat(",0", maxFields+6) + `]}`))
	texts := p.texts.all()
	if first, last := texts[fields[1]], texts[fields[len(fields)-1]]; !strings.HasSuffix(first, "é… (4,096 more bytes)") || last != "7 more fields" {
		t.Errorf("the cuts are marked %q and %q", first[len(first)-30:], last)
	}
}

func TestFindingTheMatchInThePayload(t *testing.T) {
	for _, c := range []struct {
		payload, buffer, before, match, after string
		offset, length                        int
		want                                  [2]int
	}{
		{"ab ab", "payload", "ab ", "ab", "", 3, 2, [2]int{3, 5}},
		{"ab", "payload", "", "zz", "", 5000, 2, [2]int{2, 2}},
		{"GET /\x00é/x", "http.uri", "/\x00é", "/x", "", 4, 2, [2]int{8, 10}},
		{"GET /%61b?ab", "http.uri", "/", "ab", "?ab", 1, 2, [2]int{}},
		{"host, host", "http.host", "", "host", "", 0, 4, [2]int{}},
		{"..a long match", "stream", ".", "a lo", "", 900, 12, [2]int{2, 14}},
	} {
		before, match := safetext.String(c.before), safetext.String(c.match)
		a := &ids.Alert{
			Buffer: c.buffer, Offset: int64(c.offset), Length: c.length,
			Excerpt: before + match + c.after, Marked: [2]int{len(before), len(before + match)},
		}
		if got := findMatch([]byte(c.payload), a); got != c.want {
			t.Errorf("%q in %q is at %v, want %v", a.Excerpt, c.payload, got, c.want)
		}
	}
}

func TestActivityStaysBoundedAndExact(t *testing.T) {
	const gap = 12_345
	var a activity
	for i := range int64(5 * maxSlots) {
		a.addFlow(i * gap)
	}
	want := map[int64]uint64{}
	for i := range int64(5 * maxSlots) {
		want[(i*gap)>>a.Shift]++
	}
	if len(a.Flows) > maxSlots || len(a.Flows) < maxSlots/2 || fmt.Sprint(a.Flows) != fmt.Sprint(want) {
		t.Errorf("%d slots at a shift of %d, want %d", len(a.Flows), a.Shift, len(want))
	}
}
