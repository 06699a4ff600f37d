package ids_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// talk is one connection on which a client and a server take turns.
func talk(messages ...string) *traffic.Capture {
	var c traffic.Capture
	client, server := c.Connect(home, web)
	for i, message := range messages {
		[]*traffic.End{client, server}[i%2].Send(message)
	}
	client.Close()
	return &c
}

// expectInLog checks the log of a capture for some texts and, after a !, for the absence of others.
func expectInLog(t *testing.T, rules *ids.Rules, c *traffic.Capture, logs []string, wanted ...string) {
	t.Helper()
	events, _ := read(t, newEngine(t, rules, ids.Options{Log: logs}), c)
	log := eveOf(events)
	for _, text := range wanted {
		if text, mustLack := strings.CutPrefix(text, "!"); strings.Contains(log, text) == mustLack {
			t.Errorf("%s is there: %t, in\n%s", text, mustLack, log)
		}
	}
}

func TestARuleForBothWaysPairsARequestWithItsOwnReply(t *testing.T) {
	packed := traffic.Post("a", "/three", traffic.Gzip("a packed secret"), "Content-Encoding: gzip")
	c := talk(traffic.Get("a", "/one"), traffic.OK("first"), traffic.Get("a", "/two"), traffic.OK("second"), packed, traffic.OK("third"))
	rules := []string{
		`alert http any any => any any (http.uri; content:"/two"; file.data:to_client; content:"second"; sid:1;)`,
		`alert http any any => any any (http.uri; content:"/one"; file.data:to_client; content:"second"; sid:2;)`,
		`alert http any any => any any (http.method; content:"GET"; http.stat_code; content:"200"; sid:3;)`,
		`alert http any any => any any (http.request_body; content:"packed secret"; http.stat_code; content:"200"; sid:4;)`,
		`alert http any any => any any (http.request_body; content:!"packed secret"; http.stat_code; content:"200"; sid:5;)`,
	}
	expect(t, c, counts{1: 1, 3: 2, 4: 1}, rules...)
	expectInLog(t, loadText(t, rules...), c, nil, `"direction":"to_client"`, `!"direction":"to_server"`)
}

func TestAHookFiresOnceOnEachTransaction(t *testing.T) {
	c := talk(traffic.Get("a", "/one"), traffic.OK("first"), traffic.Get("a", "/two"), traffic.OK("second"))
	expect(t, c, counts{1: 2, 2: 2, 3: 1, 4: 2},
		`alert http1:request_started any any -> any any (sid:1;)`,
		`alert http1:response_complete any any -> any any (sid:2;)`,
		`alert http1:request_complete any any -> any any (http.uri; content:"/two"; sid:3;)`,
		`alert tcp:flow_start any any -> any any (sid:4;)`)
}

func TestAFrameCallsUpNoOtherRuleAndTakesNoContext(t *testing.T) {
	c := talk(traffic.Get("a", "/one"), traffic.OK("first"))
	rules := []string{
		`alert http any any -> any any (frame:stream; content:"GET /one"; startswith; sid:1;)`,
		`alert http any any -> any any (flow:to_server; http.referer; absent; sid:2;)`,
		`alert http1:request_complete any any -> any any (sid:3;)`,
	}
	expect(t, c, counts{1: 1, 2: 1, 3: 1}, rules...)
	expectInLog(t, loadText(t, rules[0]), c, nil, `"frame":{"type":"stream","id":1,"direction":"toserver","stream_offset":0,`, `!"tx_id"`)

	long := talk(traffic.Get("a", "/one", "X-Filler: "+strings.Repeat("x", 2500)), traffic.OK("first"))
	expectInLog(t, loadText(t, rules[0], `alert tcp any any -> any any (content:"X-Filler"; sid:4;)`), long, nil, `"url":"/one"`)
}

func TestNoPartOfALongFrameEscapes(t *testing.T) {
	const needle = "a needle in a long frame"
	for _, at := range []int{0, 2490, limit.MaxMessage - 10, 2 * limit.MaxMessage} {
		body := strings.Repeat("x", at) + needle + strings.Repeat("y", 9000)
		expect(t, talk(traffic.Get("a", "/"), traffic.OK(body)), counts{1: 1},
			`alert http any any -> any any (frame:stream; content:"`+needle+`"; sid:1;)`,
			`alert http any any -> any any (frame:stream; content:"yyy"; startswith; sid:2;)`)
	}
}

var capturingRules = []string{
	`alert http any any -> any any (http.uri; pcre:"/^\/(\w+)\/(\w+)\?(\w+)=(\w+)/, flow:shelf, alert:item, pkt:key, pkt:value"; flowint:visits,+,1; sid:1;)`,
	`alert http any any -> any any (http.host; pcre:"/^(?P<pkt_site>[a-z]+)/"; flowbits:set,seen; http.method; entropy:value > 1; sid:2;)`,
	`alert http any any -> any any (http.host; pcre:"/(.+)/, flow:lost"; http.method; content:"PUT"; sid:3;)`,
	`alert http any any -> any any (flowvar:shelf,"ook"; http.stat_code; content:"200"; sid:4;)`,
	`alert http any any -> any any (flowvar:shelf,"toys"; http.stat_code; content:"200"; sid:5;)`,
	`alert http any any -> any any (pktvar:site,"shop"; http.method; content:"GET"; sid:6;)`,
	`alert http any any -> any any (pktvar:site,"shop"; http.stat_code; content:"200"; sid:7;)`,
}

func TestWhatIsCapturedIsTestedAndLogged(t *testing.T) {
	c := talk(traffic.Get("shop.example", "/books/atlas?page=7"), traffic.OK("first"))
	expect(t, c, counts{1: 1, 2: 1, 4: 1, 6: 1}, capturingRules...)
	expectInLog(t, loadText(t, capturingRules...), c, []string{"flow"},
		`"context":{"item":"atlas"}`, `"pktvars":[{"page":"7"},{"site":"shop"}]`, `!lost`,
		`"metadata":{"flowbits":["seen"],"flowints":{"visits":1},"entropy":{"http.method":1.584962500721156},"flowvars":[{"shelf":"books"}]}`)
}

func TestBitsOfATransactionStayInIt(t *testing.T) {
	c := talk(traffic.Get("a", "/one"), traffic.OK("first"), traffic.Get("a", "/two"), traffic.OK("second"))
	expect(t, c, counts{2: 1, 4: 1},
		`alert http any any -> any any (http.uri; content:"/one"; xbits:set,one,track tx; noalert; sid:1;)`,
		`alert http any any -> any any (file.data; content:"first"; xbits:isset,one,track tx; sid:2;)`,
		`alert http any any -> any any (file.data; content:"second"; xbits:isset,one,track tx; sid:3;)`,
		`alert http any any -> any any (flow:to_client; xbits:isset,one,track tx; sid:4;)`)
}

func TestGroupsOfFlowbits(t *testing.T) {
	var messages, rules []string
	for i, effect := range []string{"set,a,g", "set,b,g", "setx,c,g", "toggle,all,g", "unset,all,g", "set,a&b&c,g", "reset"} {
		messages = append(messages, traffic.Get("a", fmt.Sprint("/", i)), traffic.OK(fmt.Sprint("reply ", i)))
		rules = append(rules, fmt.Sprintf(`alert http any any -> any any (http.uri; content:"/%d"; flowbits:%s; noalert; sid:%d;)`, i, effect, 100+i))
	}
	for i, test := range []string{"isset,any,g", "isset,all,g", "isnotset,all,g", "isset,c"} {
		rules = append(rules, fmt.Sprintf(`alert http any any -> any any (file.data; content:"reply"; flowbits:%s; sid:%d;)`, test, 1+i))
	}
	expect(t, talk(messages...), counts{1: 5, 2: 1, 3: 2, 4: 2}, rules...)
}

func TestEachThresholdOfARuleCountsForItself(t *testing.T) {
	var c traffic.Capture
	for range 12 {
		c.Add(traffic.Datagram(home, "192.0.2.1:9", "knock"))
	}
	expect(t, &c, counts{1: 2}, `alert udp any any -> any any (content:"knock"; threshold:type threshold, track by_src, count 3, seconds 60; `+
		`threshold:type limit, track by_src, count 2, seconds 60; sid:1;)`)
}

func TestBypassAndConfig(t *testing.T) {
	c := talk(traffic.Get("a", "/one"), traffic.OK("first"), traffic.Get("a", "/two"), traffic.OK("second"))
	expect(t, c, counts{1: 1, 2: 1},
		`alert http any any -> any any (http.uri; content:"/one"; bypass; sid:1;)`,
		`alert http any any -> any any (http.method; content:"GET"; sid:2;)`)
	rules := loadText(t, `config http any any -> any any (http.uri; content:"/one"; config:logging disable, type tx, scope tx; sid:1;)`)
	expectInLog(t, rules, c, []string{"http"}, `"url":"/two"`, `!"url":"/one"`, `!"alert"`)
}

func TestARuleForAnotherEngineIsNoFault(t *testing.T) {
	rules := loadText(t, `alert tcp any any -> any any (sid:1;)`, `alert later any any -> any any (novelty; requires:version >= 9; sid:2;)`)
	if unmet := rules.Unmet(); rules.Len() != 1 || len(unmet) != 1 || unmet[0].Line != 2 {
		t.Errorf("%d loaded, and unmet: %v", rules.Len(), unmet)
	}
}

func TestABombInATransformIsPaidFor(t *testing.T) {
	c := talk(traffic.Post("a", "/", traffic.Gzip(strings.Repeat("\x00", 15<<20)+"end")), traffic.OK(""))
	events, stats := read(t, newEngine(t, loadText(t, `alert http any any -> any any (http.request_body; gunzip:max-size 16mb; content:"end"; sid:1;)`), ids.Options{}), c)
	if got := countAlerts(events); !maps.Equal(got, counts{}) || stats.Limits[limit.MatchingWork.String()] == 0 {
		t.Errorf("alerts %v, and limits %v", got, stats.Limits)
	}
}

func TestAPassRuleMaySayHowFarItReaches(t *testing.T) {
	for action, want := range map[string]counts{"pass": {2: 2}, "pass:packet": {2: 2}, "pass:flow": {2: 1}} {
		expect(t, queries("a.example", "b.example", "c.example"), want,
			action+` udp any any -> any any (content:"|01|b|07|"; sid:1;)`, `alert udp any any -> any any (content:"example"; sid:2;)`)
	}
}

func TestThePrefilterChangesNothingOfWhatRulesKeep(t *testing.T) {
	cases := slices.DeleteFunc(ruletest.Rules(t, keywordTable), func(rule string) bool {
		return !regexp.MustCompile(`=>|frame|^alert \w+:|base64|pcrexform|domain|tld|pseudo|entropy|dataset|track tx`).MatchString(rule)
	})
	rules := load(t, ids.RuleOptions{
		Files:    []ids.RuleFile{{Name: "test.rules", Data: []byte(strings.Join(slices.Concat(capturingRules, cases), "\n"))}},
		Settings: map[string]string{"packet-alert-max": "100"},
	})
	options, c := ids.Options{Log: []string{"flow"}}, crowd(2)
	fast, _ := read(t, newEngine(t, rules, options), c)
	plain, _ := read(t, newEngine(t, ids.WithoutPrefilter(t, rules), options), c)
	if eveOf(fast) != eveOf(plain) || len(countAlerts(fast)) < len(cases)/3 {
		t.Errorf("with the prefilter %v, and without it %v", countAlerts(fast), countAlerts(plain))
	}
}
