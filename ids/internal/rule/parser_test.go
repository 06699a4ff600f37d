package rule

import (
	"slices"
	"strings"
	"testing"
)

func parse(t testing.TB, text string, dialect Dialect) (*Rule, *Fault) {
	variables, err := NewVariables(map[string]string{"HOME_NET": "10.0.0.0/8"}, map[string]string{"ALL": "any"})
	if err != nil {
		t.Fatal(err)
	}
	parser := Parser{Variables: variables, Dialect: func() Dialect { return dialect }}
	return parser.Parse(Source{Text: text})
}

// faults has bad rules with the fault between « and », and a part of its message. Those that start with
// a parenthesis get a header.
var faults = map[string]string{
	`«hello world»`:                                                  "no options in parentheses",
	`«log» tcp any any -> any any (sid:1;)`:                          `action "log"`,
	`alert «modbus» any any -> any any (sid:1;)`:                     `protocol "modbus"`,
	`«alert tcp any -> any any »(sid:1;)`:                            "a header is",
	`alert tcp any any «<-» any any (sid:1;)`:                        "must be ->, <> or =>",
	`alert tcp «$NOPE» any -> any any (sid:1;)`:                      "$NOPE is not defined",
	`alert tcp «!$ALL» any -> any any (sid:1;)`:                      "matches nothing",
	`alert tcp «10.0.0.0/33» any -> any any (sid:1;)`:                "not an address",
	`alert tcp any any -> any «[80,70000]» (sid:1;)`:                 "not a port",
	`«alert tcp [1.1.1.1 any -> any any »(sid:1;)`:                   "brackets",
	`«alert tcp any any -> any any »(msg:"x";)`:                      "no sid",
	`alert ssh any any -> any any («http.uri»; content:"a"; sid:1;)`: "another protocol",
	`(sid:1«;»`:                                                          "no closing parenthesis",
	`(sid:1;)« alert»`:                                                   "text follows",
	`(sid:1; «sid:2»;)`:                                                  "already has a sid",
	`(«sid:-1»;)`:                                                        "not a number",
	`(«lua:x.lua»; sid:1;)`:                                              `"lua" is not supported`,
	`(«msg:"open»; content:"a"; sid:1;)`:                                 "quote is not closed",
	`(«msg:"a" content:"b"»; sid:1;)`:                                    "semicolon is missing",
	`(«content:“a”»; sid:1;)`:                                            "straight double quotes",
	`(«content:"a" nocase»; sid:1;)`:                                     "semicolon is missing",
	`(«content:""»; sid:1;)`:                                             "empty",
	`(«content:"|4|"»; sid:1;)`:                                          "pairs of hexadecimal",
	`(«content:"a\b"»; sid:1;)`:                                          "backslash",
	`(«nocase»; sid:1;)`:                                                 "no content before",
	`(content:"a"; «nocase:1»; sid:1;)`:                                  "takes no value",
	`(content:"a"; «depth»; sid:1;)`:                                     "needs a value",
	`(content:"abc"; «depth:2»; sid:1;)`:                                 "has 3 bytes",
	`(content:"a"; depth:2; «within:2»; sid:1;)`:                         "cannot have both",
	`(content:"a"; «distance:size»; sid:1;)`:                             "nor a variable",
	`(content:"a"; «fast_pattern:0,2»; sid:1;)`:                          "within the content",
	`(«pcre:"/a(/"»; sid:1;)`:                                            "not closed",
	`(«pcre:"/a/j"»; sid:1;)`:                                            "flag 'j'",
	`(«pcre:"/(a)/, flow:x, flow:y"»; sid:1;)`:                           "more names",
	`(«pcre:"/(a)(b)/, pkt:key, pkt:x"»; sid:1;)`:                        "as a pair",
	`(http.uri; «pcrexform:"a"»; content:"a"; sid:1;)`:                   "needs a group",
	`(http.uri; «xor:"abc"»; content:"a"; sid:1;)`:                       "pairs of hexadecimal",
	`(http.uri; «gunzip:max-size 0»; content:"a"; sid:1;)`:               "from 1 to",
	`(http.uri; «from_base64:mode lax»; content:"a"; sid:1;)`:            "the mode must be",
	`(«entropy:value > 9»; sid:1;)`:                                      "from 0 to 8",
	`(«entropy:value nan»; sid:1;)`:                                      "from 0 to 8",
	`(«asn1:relative_offset 1»; sid:1;)`:                                 "asn1 needs",
	`(«dataset:isset,a,type string»; sid:1;)`:                            "sticky buffer",
	`(http.uri; «dataset:set,a,type string,save ../a»; sid:1;)`:          "only under the log folder",
	`(http.uri; «dataset:set,a,type string,state /tmp/a»; sid:1;)`:       "only under the log folder",
	`(http.uri; «dataset:set,a,type text»; sid:1;)`:                      `cannot be "text"`,
	`(http.uri; «dataset:set,a,match subdomain»; sid:1;)`:                "for isset and isnotset",
	`(«iprep:up,a,isset»; sid:1;)`:                                       "src, dst, any or both",
	`(«config:tracking disable, type flow, scope packet»; sid:1;)`:       "every flow is tracked",
	`(«requires:version 7»; sid:1;)`:                                     "version comes once",
	`(lua:x; «requires:version >= 9»; sid:1;)`:                           "requires version >= 9",
	`(«replace:"a"»; sid:1;)`:                                            "inline mode",
	`(«frame:request»; content:"a"; sid:1;)`:                             "PROTOCOL.NAME",
	`(frame:http.stream; content:"a"; «http.uri»; content:"b"; sid:1;)`:  "both a frame and http.uri",
	`alert «http:soon» any any -> any any (sid:1;)`:                      `no state "soon"`,
	`alert http any any => any any («http.cookie»; content:"a"; sid:1;)`: "give it to_server or to_client",
	`«alert http any any => any any »(http.uri; content:"a"; sid:1;)`:    "both a request and its reply",
	`(«byte_test:9,=,1,0»; sid:1;)`:                                      "1 to 8 bytes",
	`(«byte_test:1,=,1,0,dce,little»; sid:1;)`:                           "excludes string and little",
	`(«base64_data»; content:"a"; sid:1;)`:                               "no base64_decode",
	`(«dotprefix»; content:"a"; sid:1;)`:                                 "sticky buffer",
	`(«http.uri»; sid:1;)`:                                               "nothing inspects http.uri",
	`(flow:to_client; «http.uri»; content:"a"; sid:1;)`:                  "other direction",
	`(«dsize:<0»; sid:1;)`:                                               "no value can pass",
	`(«ttl:256»; sid:1;)`:                                                "0 to 255",
	`(«flags:SX»; sid:1;)`:                                               "not a flag",
	`(«flowbits:set»; sid:1;)`:                                           "needs a name",
	`(«xbits:set,a,track port»; sid:1;)`:                                 "not supported",
	`(«threshold:type limit, count 1, seconds 1»; sid:1;)`:               "track must be",
}

func withHeader(text string) string {
	if text[0] == '(' {
		return "alert tcp any any -> any any " + text
	}
	return text
}

var unmarked = strings.NewReplacer("«", "", "»", "")

func TestFaultsHaveTheirPlace(t *testing.T) {
	for marked, message := range faults {
		marked = withHeader(marked)
		text := unmarked.Replace(marked)
		_, f := parse(t, text, Classic)
		if f == nil {
			t.Errorf("%s was accepted", text)
		} else if got := text[:f.Start] + "«" + text[f.Start:f.End] + "»" + text[f.End:]; got != marked || !strings.Contains(f.Message, message) {
			t.Errorf("got %s: %s\nwant %s: %s", got, f.Message, marked, message)
		}
	}
}

func TestAnAmbiguousRuleTakesItsFilesDialect(t *testing.T) {
	text := withHeader(`(content:"a"; http_uri; content:"b"; sid:1;)`)
	for other, want := range map[string]string{`(content:"x"; nocase; sid:2;)`: "a", `(content:"x",nocase; sid:2;)`: "b", `(sid:2;)`: "a"} {
		r, _ := parse(t, text, DialectOf([]Source{{Text: text}, {Text: withHeader(other)}}))
		uri := r.Sections[slices.IndexFunc(r.Sections, func(s Section) bool { return s.Buffer.Name == "http.uri" })]
		if got := string(uri.Steps[0].Literal); got != want {
			t.Errorf("beside %s, the URI must have %q, not %q", other, want, got)
		}
	}
}

func TestSplit(t *testing.T) {
	const file = "# note\r\n\r\n  alert a (x; \\\r\n  y;)\r\n/* alert\nhidden */\nalert b\n(\n  x;\n  # inside\n)\nalert c (open;\ndrop d (x;) # why\nalert e (x;)"
	want := []Source{{"alert a (x; y;)", "f", 3}, {"alert b ( x; )", "f", 7}, {"alert c (open;", "f", 12}, {"drop d (x;) # why", "f", 13}, {"alert e (x;)", "f", 14}}
	if got := slices.Collect(Split("f", file)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestComparisons(t *testing.T) {
	for text, want := range map[string]string{
		"3": "...x..", "=0x3": "...x..", "!3": "xxx.xx", "!=3": "xxx.xx", "<3": "xxx...", "<= 3": "xxxx..", ">3": "....xx", ">=3": "...xxx",
		"1<>4": "..xx..", "1-4": "..xx..", "!1-4": "xx..xx", "1<=>4": ".xxxx.", "2<>3": "..x...", "&1=1": ".x.x.x", "&1!=1": "x.x.x.", "<1kb": "xxxxxx",
	} {
		c, err := parseComparison(text, 16)
		got := []byte("......")
		for n := range got {
			if c.Holds(uint64(n)) {
				got[n] = 'x'
			}
		}
		if string(got) != want || err != nil {
			t.Errorf("%s holds for %s of 0 to 5, not %s (%v)", text, got, want, err)
		}
	}
}

func TestVariablesThatCannotBe(t *testing.T) {
	for _, values := range []map[string]string{{"A": "$A"}, {"A": "[$B,$B]", "B": "[$A,$A]"}, {"HOME_NET": "10.0.0.0/8;"}, {"HTTP_PORTS": ""}} {
		if _, err := NewVariables(nil, values); err == nil {
			t.Errorf("%v was accepted", values)
		}
	}
}

func FuzzParse(f *testing.F) {
	for marked := range faults {
		f.Add(unmarked.Replace(withHeader(marked)))
	}
	f.Fuzz(func(t *testing.T, file string) {
		for source := range Split("", file) {
			if _, fault := parse(t, source.Text, Snort3); fault != nil && (fault.Start < 0 || fault.End < fault.Start || fault.End > len(source.Text)) {
				t.Errorf("the fault %+v is outside its rule", fault)
			}
		}
	})
}

func TestRequirements(t *testing.T) {
	for value, isMet := range map[string]bool{
		"version >= 7.0.4 < 8 | >= 8.0.3": true, "version >= 7.0.4 < 8": false, "version > 8.0.9": false, "version<=8.0.9": true,
		"version >= 8, keyword pcre, feature ja3": true, "keyword lua": false, "feature geoip": false, "wings two": false,
	} {
		_, fault := parse(t, withHeader("(requires:"+value+"; sid:1;)"), Classic)
		if (fault == nil) != isMet || fault != nil && !fault.IsUnmet {
			t.Errorf("%s: %v", value, fault)
		}
	}
}

func TestPicks(t *testing.T) {
	values := [][]byte{{'a'}, {'b'}, {'c'}}
	for index, want := range map[string]string{"all": "abc", "0": "a", "2": "c", "3": "", "-1": "c", "-3": "a", "-4": ""} {
		pick, err := parsePick(index)
		if got := string(slices.Concat(pick.Among(values)...)); got != want || err != nil {
			t.Errorf("%s picks %q, not %q (%v)", index, got, want, err)
		}
	}
}
