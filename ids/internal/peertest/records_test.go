//go:build peer

package peertest

import (
	"encoding/hex"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

// tolerance is the share by which the records of a type may differ in number, and the values of a field.
const tolerance = 0.05

// A value is one of a field, whose path starts with the type of its record.
type value struct{ path, text string }

// A census counts the records of each type, and each value in them.
type census struct {
	records map[string]int
	values  map[value]int
}

func takeCensus(t *testing.T, eve []byte) census {
	c := census{map[string]int{}, map[value]int{}}
	for _, record := range decodeAll[map[string]any](t, eve) {
		kind := fmt.Sprint(record["event_type"])
		c.records[kind]++
		c.add(kind+":", record)
	}
	return c
}

func (c census) add(path string, node any) {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			c.add(path+"."+key, child)
		}
	case []any:
		for _, child := range node {
			c.add(path, child)
		}
	default:
		text := escape.ReplaceAllStringFunc(fmt.Sprint(node), unescape)
		if address, err := netip.ParseAddr(text); err == nil {
			text = address.String()
		}
		c.values[value{path, text}]++
	}
}

// The two programs escape different bytes.
var escape = regexp.MustCompile(`\\x[0-9a-fA-F]{2}`)

func unescape(text string) string {
	b, _ := hex.DecodeString(text[len(`\x`):])
	return string(b)
}

// A comparison sums up many captures.
type comparison struct {
	ours, theirs   map[string]int // records
	all, differing map[string]int // Suricata's values, by their paths
	example        map[string]string
}

func compare(t *testing.T, captures []string) comparison {
	c := comparison{map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]string{}}
	rules := silentRules(t, nil)
	for _, capture := range captures {
		ours := takeCensus(t, runPinspot(t, rules, ids.Options{Log: []string{"all"}}, capture))
		theirs := takeCensus(t, eveIn(t, runSuricata(t, capture, "outputs.1.eve-log.types.99=ntp")))
		for kind, count := range ours.records {
			c.ours[kind] += count
		}
		for kind, count := range theirs.records {
			c.theirs[kind] += count
		}
		for v, count := range theirs.values {
			c.all[v.path] += count
			if missing := count - ours.values[v]; missing > 0 {
				c.differing[v.path] += missing
				c.example[v.path] = fmt.Sprintf("%.80q in %s", v.text, filepath.Base(capture))
			}
		}
	}
	return c
}

func (c *comparison) checkFields(t *testing.T, kinds []string) {
	const few = 1 // of a rare field, so many values may differ all the same
	var all, differing int
	for _, path := range slices.Sorted(maps.Keys(c.all)) {
		kind, _, _ := strings.Cut(path, ":")
		if !slices.Contains(kinds, kind) || otherValues.MatchString(path) {
			continue
		}
		all += c.all[path]
		differing += c.differing[path]
		if c.differing[path] > max(int(tolerance*float64(c.all[path])), min(few, c.all[path]-1)) {
			t.Errorf("%s lacks %d of Suricata's %d values, such as %s", path, c.differing[path], c.all[path], c.example[path])
		}
	}
	t.Logf("%d of Suricata's %d values are there", all-differing, all)
}

// otherValues are the fields that do not agree. docs/ids.md has the reasons for users.
var otherValues = regexp.MustCompile(strings.Join([]string{
	`:\.(flow_id|parent_id)$`,           // Suricata draws them at random
	`^stats:|max_regions$`,              // they count its internals
	`^flow:\.(timestamp|flow\.reason)$`, // its flows end when a thread gets round to them
	`^(anomaly|fileinfo|ftp_data|http|ldap):\.(timestamp|pcap_cnt|pkt_src)$`, // it logs odd messages with a later packet
	`^anomaly:\.(src|dest)_`,        // and so, at times, in the other direction
	`^krb5:\.(src|dest)_`,           // on TCP it swaps the ends
	`^fileinfo:\.fileinfo\.state$`,  // it cuts files at its limit, and closes some that are short
	`exception_policy|tcp\.ts_gap$`, // it gives up on some streams that we follow
	`rpc\.creds\.gid$`,              // it logs another field there
}, "|"))

func TestRecordsOfTheSharedCaptures(t *testing.T) {
	t.Parallel()
	c := compare(t, sharedCaptures(t))
	kinds := maps.Clone(c.ours)
	maps.Copy(kinds, c.theirs)
	c.check(t, slices.Sorted(maps.Keys(kinds)))
}

// The shared captures lack these types, or have too few of them. MQTT is left out, since several of its
// cases are malformed on purpose, and we read on where Suricata stops.
var rareTypes = []string{"dcerpc", "ftp_data", "ike", "krb5", "quic", "rdp", "rfb", "sip", "smtp", "snmp", "websocket"}

func TestRecordsOfTheSuitesCaptures(t *testing.T) {
	t.Parallel()
	rules := silentRules(t, nil)
	lacksThem := func(capture string) bool {
		engine, err := ids.NewEngine(rules, ids.Options{Log: rareTypes, Workers: 1})
		must(t, err)
		records := 0
		_, err = engine.ReadFiles(t.Context(), []string{capture}, func(*ids.Event) error { records++; return nil })
		must(t, engine.Close())
		return err != nil || records == 0
	}
	c := compare(t, slices.DeleteFunc(suiteCaptures(t), lacksThem))
	c.check(t, rareTypes)
}

func (c *comparison) check(t *testing.T, kinds []string) {
	for _, kind := range kinds {
		t.Logf("%-15s %5d, Suricata %5d", kind, c.ours[kind], c.theirs[kind])
		if difference := c.ours[kind] - c.theirs[kind]; float64(max(difference, -difference)) > tolerance*float64(c.theirs[kind]) {
			t.Errorf("%d records of %s, and Suricata has %d", c.ours[kind], kind, c.theirs[kind])
		}
	}
	c.checkFields(t, kinds)
}

// dialogues returns a capture of every protocol, with those that the shared ones lack.
func dialogues(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "dialogues.pcap")
	must(t, os.WriteFile(path, dialogue.Capture(dialogue.All()...).Pcap(), 0o600))
	return path
}

func TestEveryTypeOfRecordIsSeen(t *testing.T) {
	t.Parallel()
	c := compare(t, []string{dialogues(t)})
	for kind, count := range c.theirs {
		if c.ours[kind] == 0 {
			t.Errorf("no record of %s, and Suricata has %d", kind, count)
		}
	}
}
