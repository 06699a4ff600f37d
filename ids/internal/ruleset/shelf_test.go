package ruleset

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func setRule(sid int, dataset string) string {
	return fmt.Sprintf("alert http any any -> any any (http.uri; dataset:%s; sid:%d;)\n", dataset, sid)
}

// outcome is the number of values in the set of the last rule, or else the first fault.
func outcome(set *Set) string {
	if len(set.Skipped) > 0 {
		return set.Skipped[0].Message
	}
	return fmt.Sprint(set.Rules[len(set.Rules)-1].Sets[0].Set.Len(), " values")
}

func TestWhereRulesMayReadLists(t *testing.T) {
	const list = "YQ==\nYg==\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("YQ==\r\nYg==\r\n")
	enter(t, map[string]string{
		"rules/a": list, "rules/sub/b": utf16, "rules/c.gz": traffic.Gzip(list), "rules/old": "YQ==\rYg==", "named/d": list, "secret/e": list,
	})
	here, _ := os.Getwd()
	if err := errors.Join(os.Symlink("../secret/e", "rules/out"), os.Symlink("../secret", "rules/door"), os.Symlink("../named/d", "rules/in")); err != nil {
		t.Fatal(err)
	}
	const found, refused = "2 values", "outside the folder of the rules: name its folder with --lists"
	for name, want := range map[string]string{
		"a": found, "sub/b": found, "c.gz": found, "old": found, "d": found, "../named/d": found, filepath.Join(here, "named/d"): found, "in": found,
		"../secret/e": refused, filepath.Join(here, "secret/e"): refused, "out": refused, "door/e": refused, "door/none": refused,
		"none": "nor in a folder that --lists names", "sub": "not a regular file",
	} {
		if err := os.WriteFile("rules/own.rules", []byte(setRule(1, "isset,s,type string,load "+name)), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := outcome(mustLoad(t, Options{Paths: []string{"rules/own.rules"}, ListFolders: []string{"named"}})); !strings.Contains(got, want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestRulesFromAnArchiveOrFromMemoryReadNoFolder(t *testing.T) {
	inside, beside := setRule(1, "isset,s,type string,load ../lists/a"), setRule(1, "isset,s,type string,load b")
	enter(t, map[string]string{"b": "YQ==\n", "in.tar": archive("rules/x.rules", inside, "lists/a", "YQ==\n"), "out.tar": archive("x.rules", beside)})
	if set := mustLoad(t, Options{Paths: []string{"in.tar"}}); outcome(set) != "1 values" || len(set.PassedOver) > 0 {
		t.Error(outcome(set), set.PassedOver)
	}
	for _, options := range []Options{{Paths: []string{"out.tar"}}, {Files: []File{{"x.rules", []byte(beside)}}}} {
		if got := outcome(mustLoad(t, options)); !strings.Contains(got, "--lists") {
			t.Error(got)
		}
	}
}

func TestSetsThatCannotBe(t *testing.T) {
	enter(t, map[string]string{"a": "YQ==\n", "b": "Yg==\n", "damaged": "YQ==\nplain.example\n", "j": `{"v":"a"}`})
	for datasets, want := range map[[2]string]string{
		{"isset,s", "isset,s"}:                                            "needs a type",
		{"isset,s,type md5", "isset,s,type string"}:                       "another type",
		{"isset,s,type string,load a", "isset,s,load b"}:                  "another list",
		{"set,s,type string,save x", "set,t,type string,state ./x"}:       "another set is saved",
		{"isset,s,type string,load j,format ndjson,value_key v", "set,s"}: "cannot be changed",
		{"isset,s,type string,load damaged", "isnotset,s"}:                "isnotset needs all of its list",
		{"isset,s,type string,load damaged", "isset,s"}:                   "1 values",
	} {
		rules := []File{{"x.rules", []byte(setRule(1, datasets[0]) + setRule(2, datasets[1]))}}
		set := mustLoad(t, Options{Files: rules, ListFolders: []string{"."}})
		isNoted := len(set.Notes) == 1 && strings.HasPrefix(set.Notes[0], "damaged: line 2 is not a string in base64")
		if !strings.Contains(outcome(set), want) || isNoted != strings.Contains(datasets[0], "damaged") {
			t.Errorf("%s: %s, with the notes %q", datasets, outcome(set), set.Notes)
		}
	}
}

func TestTheConfigurationDeclaresSetsAndReputation(t *testing.T) {
	enter(t, map[string]string{
		"etc/suricata.yaml": "datasets:\n  defaults:\n    memcap: 1mb\n  ua.seen:\n    type: string\n    state: /nowhere/ua.lst\n" +
			"reputation-categories-file: iprep/kinds\ndefault-reputation-path: iprep\nreputation-files:\n  - hosts\n" +
			"default-rule-path: rules\nrule-files:\n  - x.rules\n",
		"etc/ua.lst": "YQ==\n", "etc/iprep/kinds": "1,Bad,Known bad\n", "etc/iprep/hosts": "192.0.2.1,1,9\n",
		"etc/rules/x.rules": "alert ip any any -> any any (iprep:src,Bad,isset; sid:1;)\n" + setRule(2, "set,ua.seen"),
	})
	var saved bytes.Buffer
	if err := mustLoad(t, Options{Config: "etc/suricata.yaml"}).Save(&saved); err != nil {
		t.Fatal(err)
	}
	set, err := Restore(&saved)
	if err != nil || outcome(set) != "1 values" {
		t.Fatal(err, outcome(set))
	}
	if d := set.Rules[1].Sets[0].Set.Declaration; d.State != "ua.lst" || d.Memcap != 1<<20 {
		t.Errorf("%+v", d)
	}
	options := Options{Files: []File{{"y.rules", []byte(setRule(1, "set,s,type string,save s"))}}, Settings: map[string]string{"datasets.rules.allow-write": "no"}}
	if got := outcome(mustLoad(t, options)); !strings.Contains(got, "forbids") {
		t.Error(got)
	}
}
