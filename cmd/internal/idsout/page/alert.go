package page

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids"
)

// A ruleKey has more than the ids, since the alerts of all indicators of one kind share theirs.
type ruleKey struct {
	GID      uint32 `json:"gid"`
	SID      uint32 `json:"sid"`
	Rev      uint32 `json:"rev"`
	Message  string `json:"-"`
	Priority int    `json:"priority"`
}

type rule struct {
	ruleKey
	Text     ref    `json:"message"`
	Category ref    `json:"category"`
	Metadata []ref  `json:"metadata,omitempty"` // each key, and then its values
	Count    uint64 `json:"count"`              // with the alerts that were left out
}

type alert struct {
	entry
	Rule int `json:"rule"`

	Buffer  ref    `json:"buffer"`
	Offset  int64  `json:"offset"`
	Length  int    `json:"length"`
	Excerpt [3]ref `json:"excerpt"` // before the match, in it and after it

	Payload          ref    `json:"payload"`
	Marked           [2]int `json:"marked,omitzero"` // in the payload
	IsPayloadLeftOut bool   `json:"isPayloadLeftOut,omitempty"`
}

func (p *Page) noteAlert(e *ids.Event) {
	a := e.Alert
	key := ruleKey{a.GID, a.SID, a.Rev, a.Message, a.Priority}
	index, isKnown := p.ruleIndex[key]
	if isKnown {
		p.rules[index].Count++
	}
	isRare := !isKnown || p.rules[index].Count <= rareAlerts
	if !p.bounds.alerts.allows(len(p.alerts), isRare) {
		p.leftOut.alerts.cover(e.Time.UnixMicro())
		return
	}
	if !isKnown {
		index = p.addRule(key, a)
	}

	record := p.record(e)
	made := alert{entry: p.newEntry(e, record, isRare), Rule: index, Buffer: p.text(a.Buffer), Offset: a.Offset, Length: a.Length}
	for i, part := range splitExcerpt(a) {
		made.Excerpt[i] = p.text(part)
	}
	p.addPayload(&made, record.Get("payload").String(), a, isRare)
	p.alerts = append(p.alerts, made)
	if e.FlowID != 0 {
		p.flows[e.FlowID].hasAlerted = true
	}
}

func (p *Page) addRule(key ruleKey, a *ids.Alert) (index int) {
	r := &rule{ruleKey: key, Text: p.text(a.Message), Category: p.text(a.Category), Count: 1}
	for _, name := range slices.Sorted(maps.Keys(a.Metadata)) {
		r.Metadata = append(r.Metadata, p.text(name), p.text(strings.Join(a.Metadata[name], ", ")))
	}
	p.ruleIndex[key] = len(p.rules)
	p.rules = append(p.rules, r)
	return len(p.rules) - 1
}

func splitExcerpt(a *ids.Alert) [3]string {
	end := min(max(a.Marked[1], 0), len(a.Excerpt))
	start := min(max(a.Marked[0], 0), end)
	return [3]string{a.Excerpt[:start], a.Excerpt[start:end], a.Excerpt[end:]}
}

func (p *Page) addPayload(to *alert, encoded string, a *ids.Alert, isRare bool) {
	payload, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil || len(payload) == 0:
	case p.payloads.refs[encoded] == 0 && !p.bounds.payloads.allows(p.payloads.size, isRare):
		to.IsPayloadLeftOut = true
		p.leftOut.payloads++
	default:
		to.Payload = p.payloads.add(encoded)
		to.Marked = findMatch(payload, a)
	}
}

// findMatch returns where a payload has the match, or nothing if that is in doubt. An offset in a decoded buffer says
// nothing of the wire, so the payload must have the whole excerpt, and only once.
func findMatch(payload []byte, a *ids.Alert) [2]int {
	clipped := func(start int) [2]int { return [2]int{min(start, len(payload)), min(start+a.Length, len(payload))} }
	if a.Buffer == "payload" {
		return clipped(int(a.Offset))
	}
	parts := splitExcerpt(a)
	before, excerpt := unescape(parts[0]), unescape(a.Excerpt)
	at := bytes.Index(payload, excerpt)
	if parts[1] == "" || at < 0 || at != bytes.LastIndex(payload, excerpt) {
		return [2]int{}
	}
	if a.Buffer == "stream" { // the match goes on beyond the excerpt
		return clipped(at + len(before))
	}
	return [2]int{at + len(before), at + len(unescape(parts[0]+parts[1]))}
}

var escaped = regexp.MustCompile(`\\x[0-9a-f]{2}`)

// unescape undoes safetext.
func unescape(text string) []byte {
	return escaped.ReplaceAllFunc([]byte(text), func(escape []byte) []byte {
		b, _ := hex.DecodeString(string(escape[len(`\x`):])) // the pattern has only digits
		return b
	})
}
