package ids_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
)

func flatten(into map[string][]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			flatten(into, path+"."+key, value[key])
		}
	case []any:
		for _, item := range value {
			flatten(into, path, item)
		}
	default:
		into[path] = append(into[path], fmt.Sprint(value))
	}
}

func TestFieldsAreThoseOfTheLog(t *testing.T) {
	events, _ := read(t, newEngine(t, loadText(t, onWord(1, "x", "")), ids.Options{Log: ids.LogTypes()[1:]}), sample())
	first := map[string]string{}
	for _, e := range events {
		var logged map[string]any
		if err := json.Unmarshal(e.AppendEVE(nil), &logged); err != nil {
			t.Fatal(err)
		}
		got, want := map[string][]string{}, map[string][]string{}
		for name, value := range e.Fields() {
			got[name] = append(got[name], value)
			first[name] = cmp.Or(first[name], e.Field(name))
		}
		for _, protocol := range append(ids.LogTypes()[1:], "email", "rpc") {
			if logged[protocol] != nil {
				flatten(want, protocol, logged[protocol])
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
	for name, want := range map[string]string{
		"http.hostname": "www.example.com", "http.status": "200", "dns.answers.rdata": "192.0.2.80", "tls.ja3.hash": "b367d1880e20a3242edfb07f274b9f76",
	} {
		if first[name] != want {
			t.Errorf("%s is %q, not %q", name, first[name], want)
		}
	}
}

func TestAnEmptyEventDoesNotPanic(t *testing.T) {
	for _, e := range []ids.Event{{}, {Alert: &ids.Alert{}}} {
		if !json.Valid(e.AppendEVE(nil)) || (len(e.AppendFast(nil)) > 0) != (e.Alert != nil) || e.Field("http.url") != "" {
			t.Errorf("got %s and %s", e.AppendEVE(nil), e.AppendFast(nil))
		}
	}
}

func TestAnEventThatACallerMade(t *testing.T) {
	e := ids.Event{
		Time: time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC), Protocol: "TCP", AppProtocol: "http",
		Source: netip.MustParseAddrPort(home), Destination: netip.MustParseAddrPort(web),
		Alert: &ids.Alert{SID: 7, Message: "two\nlines"},
	}
	const fast = `03/01/2025-12:00:00.000000  [**] [1:7:0] two\x0alines [**] [Classification: (null)] [Priority: 3] {TCP} ` + home + " -> " + web + "\n"
	if got := string(e.AppendFast(nil)); !strings.EqualFold(got, fast) {
		t.Errorf("got %s", got)
	}
	for _, part := range []string{`"event_type":"alert","src_ip":"10.0.0.1","src_port":40000`, `"ip_v":4`, `"signature_id":7`, `"app_proto":"http"}`} {
		if line := string(e.AppendEVE(nil)); !strings.Contains(line, part) {
			t.Errorf("%s lacks %s", line, part)
		}
	}

	e.AddField("http.url", "/first")
	before := e
	e.AddField("http.url", "/second")
	e.AddField("http.hostname", "a")
	if e.Field("http.url") != "/first" || e.Field("http.hostname") != "a" || before.Field("http.hostname") != "" || before == e {
		t.Errorf("got %v, and before %v", maps.Collect(e.Fields()), maps.Collect(before.Fields()))
	}
}
