package ids_test

import (
	"bytes"
	"encoding/base64"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func queries(names ...string) *traffic.Capture {
	var c traffic.Capture
	for _, name := range names {
		c.Add(traffic.Datagram(home, "192.0.2.53:53", traffic.Query(name)))
	}
	return &c
}

func folderWith(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

var listRules = []string{
	`alert dns any any -> any any (dns.query; dataset:isset,bad; sid:1;)`,
	`alert dns any any -> any any (dns.query; dataset:isnotset,bad,type string,load bad.lst; sid:2;)`,
	`alert dns any any -> any any (dns.query; dotprefix; dataset:isset,zones,type string,load zones.json,format json,` +
		`array_key feed.zones,value_key zone,context_key intel,remove_key,match subdomain; sid:3;)`,
	`alert dns any any -> any any (dns.query; datarep:scores,>,100,load scores.rep,type string; sid:4;)`,
	`alert dns any any -> any any (dns.query; datarep:scores,>,200; sid:5;)`,
	`alert ip any any -> any any (iprep:dst,Resolvers,>,50; sid:6;)`,
	`alert ip any any -> any any (iprep:dst,Resolvers,<,50; sid:7;)`,
	`alert ip any any -> any any (iprep:both,Resolvers,isset; sid:8;)`,
	`alert ip any any -> any any (iprep:src,Resolvers,isnotset; sid:9;)`,
}

func TestListsServeRulesAndAreSavedWithThem(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"own.rules":       strings.Join(listRules, "\n"),
		"bad.lst":         "\ufeff" + encoded("bad.example") + "\r\n\r\n",
		"zones.json":      `{"feed": {"zones": [{"zone": ".zone.example", "actor": "someone"}]}}`,
		"scores.rep":      encoded("bad.example") + ",150\n",
		"categories.txt":  "7,Resolvers,Open resolvers\n",
		"reputation.list": "192.0.2.0/24,7,10\n192.0.2.53,7,90\n",
	})
	rules := load(t, ids.RuleOptions{Paths: []string{folder}})
	if len(rules.Skipped())+len(rules.PassedOver())+len(rules.Notes()) > 0 {
		t.Error(rules.Skipped(), rules.PassedOver(), rules.Notes())
	}
	var saved bytes.Buffer
	if err := rules.Save(&saved); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	restored, err := ids.ReadRules(&saved)
	if err != nil {
		t.Fatal(err)
	}
	c := queries("bad.example", "a.b.zone.example", "ozone.example")
	for _, rules := range []*ids.Rules{rules, restored} {
		events, _ := read(t, newEngine(t, rules, ids.Options{}), c)
		if got, want := countAlerts(events), (counts{1: 1, 2: 2, 3: 1, 4: 1, 6: 1, 9: 1}); !maps.Equal(got, want) {
			t.Errorf("alerts by sid: got %v, want %v", got, want)
		}
		expectInLog(t, rules, c, nil, `"context":{"intel":{"actor":"someone"}}`)
	}
}

const newNames = `alert dns any any -> any any (dns.query; dataset:set,seen,type string,state names/seen.lst; sid:1;)`

func TestStateLastsFromRunToRun(t *testing.T) {
	folder, rules := t.TempDir(), loadText(t, newNames)
	for i, run := range [][]string{{"b.example", "a.example", "b.example"}, {"a.example", "c.example"}} {
		events, _ := read(t, newEngine(t, rules, ids.Options{StateFolder: folder}), queries(run...))
		if want := 2 - i; len(events) != want {
			t.Errorf("run %d has %d alerts, not %d", i, len(events), want)
		}
	}
	state, err := os.ReadFile(filepath.Join(folder, "datasets", "names", "seen.lst"))
	if want := encoded("b.example") + "\n" + encoded("a.example") + "\n" + encoded("c.example") + "\n"; string(state) != want {
		t.Errorf("the state is %q, not %q (%v)", state, want, err)
	}
}

func TestWithoutAFolderASetIsNotSavedAndThatIsSaid(t *testing.T) {
	t.Chdir(t.TempDir())
	var warnings []error
	read(t, newEngine(t, loadText(t, newNames), ids.Options{Warn: func(err error) { warnings = append(warnings, err) }}), queries("a.example"))
	written, _ := os.ReadDir(".")
	if len(written) > 0 || len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "not saved") {
		t.Error(written, warnings)
	}
}

func TestChangingSetsDoNotDependOnWorkers(t *testing.T) {
	rules := loadText(t,
		`alert dns any any -> any any (dns.query; dataset:set,names,type string; sid:1;)`,
		`alert http any any -> any any (http.uri; content:"/shop/"; dataset:set,pages,type string; flowbits:set,first; sid:2;)`,
		`alert http any any -> any any (http.uri; content:"/shop/1"; dataset:unset,pages; sid:3;)`,
		`alert http any any -> any any (file.data; content:"secret"; flowbits:isset,first; sid:4;)`,
		`pass dns any any -> any any (dns.query; content:"host4"; dataset:isset,names; sid:5;)`)
	c := crowd(1)
	want, _ := read(t, newEngine(t, rules, ids.Options{Workers: 1}), c)
	if fired := countAlerts(want); fired[3] == 0 || fired[4] != fired[2] || fired[2] != fired[3]+3 {
		t.Errorf("alerts by sid: %v", fired)
	}
	for _, workers := range []int{2, 7} {
		if got, _ := read(t, newEngine(t, rules, ids.Options{Workers: workers}), c); eveOf(got) != eveOf(want) {
			t.Errorf("%d workers give %v, and one %v", workers, countAlerts(got), countAlerts(want))
		}
	}
}

func TestAChangingSetSeesEveryValueOfAList(t *testing.T) {
	c := talk(traffic.Get("a", "/", "X-One: 1"), traffic.OK(""), traffic.Get("a", "/", "X-One: 1", "X-Two: 2"), traffic.OK(""),
		traffic.Get("a", "/", "X-Two: 2", "X-One: 1"), traffic.OK(""))
	expect(t, c, counts{1: 2}, `alert http any any -> any any (http.request_header; content:"X-"; dataset:set,headers,type string; sid:1;)`)
}
