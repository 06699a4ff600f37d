package feed

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestMISP(t *testing.T)      { check(t, mispFeeds) }
func TestSTIX(t *testing.T)      { check(t, stixFeeds) }
func TestOtherJSON(t *testing.T) { check(t, otherJSON) }

func misp(kind, value string) string {
	return `{"type":"` + kind + `","value":"` + value + `","to_ids":true}`
}

var mispFeeds = []example{
	{`{"Event":{"Attribute":[
		{"type":"domain","value":"a.example","to_ids":true,"comment":"C2"},
		{"type":"domain","value":"good.example","to_ids":false},
		{"type":"domain","value":"old.example","to_ids":"1","deleted":true}],
		"Object":[{"Attribute":[` + misp("md5", md5) + `]},{"deleted":true,"Attribute":[` + misp("domain", "gone.example") + `]}],
		"RelatedEvent":[{"Event":{"Attribute":[` + misp("domain", "other.example") + `]}}],"info":"E"}}`,
		"a.example=E: C2 | " + md5 + "=E | to_ids@3 | withdrawn@4x2"},
	{`{"response":[{"Event":{"info":"E","Attribute":[` + misp("url", `http:\/\/a.example\/x`) + `]}}]}`, "http://a.example/x=E"},
	{`{"response":{"Attribute":[{"type":"ip-src","value":"192.0.2.1","to_ids":true,"Event":{"info":"E"}}]}}`, "192.0.2.1=E"},
	{`{"response":{"Attribute":[]}}`, "empty"},
	{`{"type":"mutex","value":"Mutex1","to_ids":true,"Tag":[{"name":"tlp:white"},{"name":"T"}]}`, "Mutex1=T"},
	{strings.Join([]string{
		misp("ip-dst|port", "192.0.2.1|443"), misp("ip-dst|port", "2001:db8::1|443"), misp("hostname|port", "a.example|80"),
		misp("domain|ip", "b.example|192.0.2.2"), misp("malware-sample", "inv.exe|"+md5), misp("filename|md5", "svchost.exe|"+md5),
		misp("regkey|value", `HKCU\\Software\\Run|C:\\a.exe`), misp("regkey|value", `HKCU\\Software\\Evil|1`),
		misp("port", "8080"), misp("text", "online"), misp("link", "https://blog.example/"), misp("text", "c.example"), misp("snort", "alert"),
	}, "\n"), "192.0.2.1:443 | 2001:db8::1 | a.example | b.example | 192.0.2.2 | inv.exe | " + md5 + " | " + md5 +
		` | C:\a.exe | HKCU\Software\Evil | c.example | context@9x3 | common@6x3 | language@13`},
	{`{"5f1e0000-0000-4000-8000-000000000000":{"info":"E","Orgc":{"name":"O"}}}`, errMISPIndex.Error()},
}

func indicator(pattern string) string {
	quoted, _ := json.Marshal(pattern)
	return `{"type":"indicator","id":"indicator--1","pattern":` + string(quoted) + `}`
}

var stixFeeds = []example{
	{`{"type":"bundle","id":"bundle--1","objects":[
		{"type":"indicator","id":"indicator--1","name":"A","pattern":"[domain-name:value='a.example']","external_references":[{"url":"https://blog.example/"}]},
		{"type":"indicator","id":"indicator--2","name":"b.example","pattern":"[domain-name:value = 'b.example']"},
		{"type":"indicator","id":"indicator--3","revoked":true,"pattern":"[domain-name:value = 'old.example']"},
		{"type":"indicator","id":"indicator--4","pattern_type":"yara","pattern":"rule a {}"},
		{"type":"indicator","id":"indicator--5","indicator_types":["benign"],"pattern":"[domain-name:value = 'good.example']"},
		{"type":"relationship","id":"relationship--1","relationship_type":"indicates","source_ref":"indicator--2","target_ref":"malware--1"},
		{"type":"malware","id":"malware--1","name":"M"},
		{"type":"domain-name","id":"domain-name--1","value":"old.example"},
		{"type":"file","id":"file--1","name":"a.exe","hashes":{"MD5":"` + md5 + `"}},
		{"type":"observed-data","id":"observed-data--1","objects":{"0":{"type":"ipv4-addr","value":"192.0.2.1"},"1":{"type":"network-traffic"}}},
		{"type":"observed-data","id":"observed-data--2","labels":["misp:type=\"domain\""],"object_refs":["domain-name--2"]},
		{"type":"domain-name","id":"domain-name--2","value":"context.example"}]}`,
		"a.example=A | b.example=M | " + md5 + " | 192.0.2.1 | to_ids@13 | withdrawn@4 | exception@6 | context@11 | language@5"},
	{`{"more":false,"objects":[` + indicator(`[url:value = 'http://a.example/it\'s' OR ipv4-addr:value ISSUBSET '192.0.2.0/24']`) + `]}`, "http://a.example/it's | 192.0.2.0/24"},
	{indicator(`([domain-name:value IN ('a.example', 'b.example')] FOLLOWEDBY [file:hashes.'SHA-256'='` + md5 + `']) WITHIN 5 SECONDS START t'2024-01-01T00:00:00Z' STOP t'2025-01-01T00:00:00Z'`),
		"a.example | b.example | " + md5},
	{indicator(`[file:name = 'svchost.exe' AND file:size > 100 AND file:hashes.MD5 = '` + md5 + `' OR mutex:name = 'Global\\M1']`), md5 + ` | Global\M1 | not literal@1 | conditional@1`},
	{indicator(`[network-traffic:dst_ref.type = 'ipv4-addr' AND network-traffic:dst_ref.value = '192.0.2.1/32' AND network-traffic:dst_port = 443]`), "192.0.2.1 | context@1"},
	{indicator(`[domain-name:resolves_to_refs[*].value = '192.0.2.1'] REPEATS 2 TIMES OR [process:name='bh'] OR [file:mime_type='application/pdf']`), "192.0.2.1 | context@1 | common@1"},
	{indicator(`[url:value LIKE '%a.example%' OR url:value MATCHES 'b' OR url:value != 'c.example' OR url:value NOT IN ('d.example') OR url:value NOT = 'e.example' OR artifact:payload_bin = b'AAAA']`), "not literal@1x6"},
	{`{"type":"Indicator","pattern":"[url:value = 'a.example/x']"}`, "a.example/x"},
	{indicator(`[domain-name:value = 'a.example`), "not understood@1"},
	{indicator(strings.Repeat("(", 1000)), "not understood@1"},
}

var otherJSON = []example{
	{`["a.example", "Mutex1"]`, "a.example | Mutex1"},
	{`[]`, "empty"},
	{`{"1":[{"ioc_value":"192.0.2.1:80","ioc_type":"ip:port","malware":"win.a","malware_printable":"A","reference":"https://blog.example/"}]}`, "192.0.2.1:80=A"},
	{`{"query_status":"ok","urls":[{"urlhaus_reference":"https://feed.example/1","url":"http://a.example/x","host":"a.example","threat":"A"}]}`, "http://a.example/x=A"},
	{`{"results":[{"name":"P","references":["https://blog.example/"],"indicators":[{"indicator":"a.example","type":"domain","title":""},
		{"indicator":"CVE-2024-1","type":"CVE"},{"indicator":"b.example","type":"domain","is_active":0}]}],"next":"https://feed.example/2"}`, "a.example=P | withdrawn@2 | context@2"},
	{"{\"cidr\":\"192.0.2.0/24\",\"sblid\":\"SBL1\"}\n{\"type\":\"metadata\",\"terms\":\"https://feed.example/\"}\n", "192.0.2.0/24=SBL1"},
	{`[{"c2":"a.example","family":"A"}]`, "a.example=A"},
	{`{"url":"https://feed.example/","data":["a.example"]}`, "a.example | unread key@1"},
	{`{"hits":[{"_source":{"ioc":"a.example"}}],"references":[{"url":"https://blog.example/"}],"mutexes":["Mutex1"],"items":["high"]}`, "a.example | Mutex1"},
	{`{"domains":["a.example"],"Group":["192.0.2.1"],"tags":["bad"],"mirror":"b.example"}`, "a.example=bad | 192.0.2.1=bad | unread key@1"},
	{`{"192.0.2.1":{"malware":"A"},"a.example":"B"}`, "192.0.2.1=A | a.example=B"},
	{`[["a.example","domain",1]]`, "a.example | context@1"},
	{`[{"from":"a.example","to":"b.example"}]`, errNoIndicators.Error()},
	{`{"name":"x","settings":[{"name":"level","value":"high"}]}`, errNoIndicators.Error()},
	{"[\n\"a.example\",\n]", "line 3: damaged JSON: invalid character ']' looking for beginning of value"},
	{"{\"a\":\n[", "line 2: damaged JSON: unexpected end of JSON input"},
	{strings.Repeat("[", 1000), "line 1: " + errTooDeep.Error()},
}

func TestChosenKeys(t *testing.T) {
	got := read(`{"rows":[{"from":"a.example","to":"b.example","why":"A"}]}`, Options{ValueColumn: "TO", LabelColumn: "why"})
	if got != "b.example=A" {
		t.Errorf("got %s", got)
	}
}

// tree builds what encoding/json would.
func tree(v jsonValue) any {
	switch {
	case v.isObject():
		members := map[string]any{}
		for _, member := range v.object() {
			members[member.key] = tree(member.value)
		}
		return members
	case v.isArray():
		elements := []any{}
		for element := range v.children() {
			elements = append(elements, tree(element))
		}
		return elements
	case v.isString():
		return v.text()
	}
	var scalar any
	_ = json.Unmarshal(v, &scalar)
	return scalar
}

func FuzzJSONValueAgreesWithTheLibrary(f *testing.F) {
	f.Add(`{"a\\":[1 ,-2e3,true,null,{"":"\u00e9\"]"}] , "b":{}}`)
	for _, e := range stixFeeds {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.TrimSpace(strings.ToValidUTF8(text, ""))
		var want any
		if json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		if size, _ := measureJSON([]byte(text)); size != len(text) {
			t.Fatalf("size %d of %d", size, len(text))
		}
		if got := tree(jsonValue(text)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func FuzzSTIXPattern(f *testing.F) {
	f.Add(`([a:b[*].'c' NOT IN ('d\'', 1)] AND [EXISTS e:f]) WITHIN 1 SECONDS OR [g:h = h'00']`)
	f.Fuzz(func(t *testing.T, pattern string) {
		conditions, _ := parsePattern(pattern)
		if len(conditions) > len(pattern) {
			t.Fatalf("%d conditions", len(conditions))
		}
	})
}
