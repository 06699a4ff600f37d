package eve

import (
	"encoding/json"
	"net/netip"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/internal/safetext"
)

// An Alert describes the rule that fired.
type Alert struct {
	Action    string                     `json:"action"`
	GID       uint32                     `json:"gid"`
	SID       uint32                     `json:"signature_id"`
	Rev       uint32                     `json:"rev"`
	Signature string                     `json:"signature"`
	Category  string                     `json:"category"`
	Severity  int                        `json:"severity"`
	Source    *Endpoint                  `json:"source,omitempty"`
	Target    *Endpoint                  `json:"target,omitempty"`
	Metadata  Metadata                   `json:"metadata,omitzero"`
	Context   map[string]json.RawMessage `json:"context,omitempty"` // what the rule has captured, and what a dataset says of the match
	Drop      bool                       `json:"-"`
}

// Metadata is a rule's keys with their values. It is encoded once, since sorting a map for each alert is slow.
type Metadata struct {
	Values  map[string][]string
	encoded []byte
}

// NewMetadata takes the values over.
func NewMetadata(values map[string][]string) Metadata {
	if len(values) == 0 {
		return Metadata{}
	}
	encoded, _ := json.Marshal(values) // strings always can be
	return Metadata{values, encoded}
}

// MarshalJSON implements json.Marshaler.
func (m Metadata) MarshalJSON() ([]byte, error) { return m.encoded, nil }

// AppendJSON implements quickjson.Appender.
func (m Metadata) AppendJSON(dst []byte) []byte { return append(dst, m.encoded...) }

// Allowed is the action of every alert, since nothing is blocked.
const Allowed = "allowed"

// An Endpoint is the attacker or the victim.
type Endpoint struct {
	IP   netip.Addr `json:"ip"`
	Port *uint16    `json:"port,omitempty"`
}

// A Match says where the rule matched. Suricata has no such field.
type Match struct {
	Buffer  string `json:"buffer"`
	Offset  int64  `json:"offset"`
	Length  int    `json:"length"`
	Excerpt string `json:"excerpt"`
	Marked  [2]int `json:"-"` // in Excerpt
}

// newMatch takes an excerpt that starts so many bytes before the match.
func newMatch(buffer string, offset int64, length int, excerpt []byte, lead int) *Match {
	text := app.Text(excerpt)
	marked := [2]int{lead, min(lead+length, len(excerpt))}
	if len(text) != len(excerpt) {
		for i, at := range marked {
			for at > 0 && at < len(excerpt) && !strings.HasPrefix(text, app.Text(excerpt[:at])) { // it is within a character
				at--
			}
			marked[i] = len(app.Text(excerpt[:at]))
		}
	}
	return &Match{buffer, offset, length, text, marked}
}

func (r *Record) setMatch(m *Match, isHidden bool) {
	r.Matched = m
	if !isHidden {
		r.Match = m
	}
}

// NewBlankAlert returns an alert's record with all but the alert itself. The view may be nil.
func NewBlankAlert(origin Origin, in *flow.Inspection, view *app.View) *Record {
	r := describe("alert", origin, in, in.Tuple())
	if view != nil {
		r.addContext(view, in.Direction)
		r.addProgress(view, in.Direction)
	}
	r.Place = PlaceOf(in)
	if view != nil && view.Tx.Frame != nil {
		r.Context = frameContext(in, view)
	}
	if in.Flow != nil {
		r.Direction, r.Flow = in.Direction.String(), newFlow(in)
		client := in.Flow.Tuple
		r.Flow.SrcIP, r.Flow.DestIP = client.Src.Addr(), client.Dst.Addr()
		r.Flow.SrcPort, r.Flow.DestPort = client.SrcPort, client.DstPort
	}
	return r
}

// Alerts makes drafts of alerts, on one goroutine. It remembers what they say of each rule.
type Alerts struct {
	Details Details

	known map[*rule.Rule]*Alert

	// The latest blank record, which serves all matches of one inspection and one view.
	blank *Record
	view  *app.View
}

// A Draft is an alert that the policy may yet hold back. It has no record of its own until it is let through.
type Draft struct {
	blank      *Record
	alert      *Alert
	match      detect.Location
	target     rule.Side
	evidence   *evidence // nil if none is wanted
	hidesMatch bool
}

// Next must be called before the matches of another inspection.
func (a *Alerts) Next() { a.blank = nil }

// Draft returns the draft of a match, which outlives its batch.
func (a *Alerts) Draft(origin Origin, in *flow.Inspection, m *detect.Match) Draft {
	if a.blank == nil || a.view != m.View {
		a.blank = NewBlankAlert(origin, in, m.View)
		a.view = m.View
	}
	return Draft{a.blank, a.describe(m.Rule), m.Location, m.Rule.Target, a.Details.evidenceOf(in, &m.Location), a.Details.HidesMatch}
}

func (a *Alerts) describe(r *rule.Rule) *Alert {
	if a.known == nil {
		a.known = map[*rule.Rule]*Alert{}
	}
	if a.known[r] == nil {
		a.known[r] = &Alert{
			Action: Allowed, GID: r.GID, SID: r.SID, Rev: r.Rev, Signature: safetext.String(r.Message),
			Category: safetext.String(r.Category), Severity: r.Priority, Metadata: NewMetadata(metadata(r.Metadata)), Drop: r.Action == rule.Drop,
		}
	}
	return a.known[r]
}

// Record returns the alert in full.
func (d *Draft) Record() *Record {
	r := new(*d.blank)
	r.Alert = new(*d.alert)
	if d.target != rule.NoSide {
		r.Alert.Source, r.Alert.Target = &Endpoint{r.SrcIP, r.SrcPort}, &Endpoint{r.DestIP, r.DestPort}
	}
	if d.target == rule.BySource {
		r.Alert.Source, r.Alert.Target = r.Alert.Target, r.Alert.Source
	}
	r.addMatch(&d.match)
	if l := &d.match; l.Buffer != "" {
		r.setMatch(newMatch(l.Buffer, l.Offset, l.Length, l.Excerpt(), l.Lead()), d.hidesMatch)
	}
	d.evidence.addTo(r)
	return r
}

func metadata(lists []string) map[string][]string {
	values := map[string][]string{}
	for _, list := range lists {
		for pair := range strings.SplitSeq(safetext.String(list), ",") {
			if key, value, ok := strings.Cut(strings.TrimSpace(pair), " "); ok {
				values[key] = append(values[key], strings.TrimSpace(value))
			}
		}
	}
	return values
}
