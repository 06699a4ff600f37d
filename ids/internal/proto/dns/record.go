package dns

import (
	"net/netip"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is one message, in version 3 of Suricata's form.
type record struct {
	Version            int    `json:"version"`
	Type               string `json:"type"`
	TxID               uint64 `json:"tx_id"`
	ID                 uint16 `json:"id"`
	Flags              string `json:"flags"`
	Response           bool   `json:"qr,omitempty"`
	Authoritative      bool   `json:"aa,omitempty"`
	Truncated          bool   `json:"tc,omitempty"`
	RecursionDesired   bool   `json:"rd,omitempty"`
	RecursionAvailable bool   `json:"ra,omitempty"`
	ReservedZ          bool   `json:"z,omitempty"`
	Opcode             uint8  `json:"opcode"`
	Code               string `json:"rcode"`

	Queries     []Question `json:"queries,omitempty"`
	Answers     []resource `json:"answers,omitempty"`
	Grouped     *grouped   `json:"grouped,omitempty"`
	Authorities []resource `json:"authorities,omitempty"`
	Additionals []resource `json:"additionals,omitempty"`

	// Omitted counts the entries that are left out for their size. Suricata has no such field.
	Omitted int `json:"omitted,omitempty"`
}

// A Question is one in a record.
type Question struct {
	Name      string `json:"rrname"`
	Type      string `json:"rrtype"`
	NameIsCut bool   `json:"rrname_truncated,omitempty"`
}

// A resource is a resource record, or one string of a TXT.
type resource struct {
	Name      string   `json:"rrname"`
	NameIsCut bool     `json:"rrname_truncated,omitempty"`
	Type      string   `json:"rrtype"`
	TTL       uint32   `json:"ttl"`
	Data      string   `json:"rdata,omitempty"`
	DataIsCut bool     `json:"rdata_truncated,omitempty"`
	Zone      *Zone    `json:"soa,omitempty"`
	HostKey   *HostKey `json:"sshfp,omitempty"`
	Service   *Service `json:"srv,omitempty"`
	Options   []Option `json:"opt,omitempty"`
}

// grouped has the data of the answers again, by type.
type grouped struct {
	A     []string   `json:"A,omitempty"`
	AAAA  []string   `json:"AAAA,omitempty"`
	CNAME []string   `json:"CNAME,omitempty"`
	DNAME []string   `json:"DNAME,omitempty"`
	MX    []string   `json:"MX,omitempty"`
	NS    []string   `json:"NS,omitempty"`
	NULL  []string   `json:"NULL,omitempty"`
	PTR   []string   `json:"PTR,omitempty"`
	SOA   []*Zone    `json:"SOA,omitempty"`
	SRV   []*Service `json:"SRV,omitempty"`
	SSHFP []*HostKey `json:"SSHFP,omitempty"`
	TXT   []string   `json:"TXT,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	m := vocabulary.MessageIn(view, dir)
	if m == nil {
		return nil
	}
	r := &record{
		Version:            currentVersion,
		Type:               [...]string{"request", "response"}[dir],
		TxID:               view.Tx.ID,
		ID:                 m.ID(),
		Flags:              strconv.FormatUint(uint64(m.flags()), 16),
		Response:           m.Has(Response),
		Authoritative:      m.Has(Authoritative),
		Truncated:          m.Has(Truncated),
		RecursionDesired:   m.Has(RecursionDesired),
		RecursionAvailable: m.Has(RecursionAvailable),
		ReservedZ:          m.Has(ReservedZ),
		Opcode:             m.Opcode(),
		Code:               nameOf(codeNames, int(m.Code())),
	}
	r.Omitted = m.Describe(r.add)
	if view.Settings().Of(logVersion) == oldVersion {
		return r.inOldVersion(dir)
	}
	return r
}

func (r *record) add(d Description) {
	switch d.Section {
	case Questions:
		r.Queries = append(r.Queries, Question{Name: d.Name, Type: d.Type.String(), NameIsCut: d.NameIsCut})
	case Answers:
		r.Answers = appendResource(r.Answers, &d)
		if r.Grouped == nil {
			r.Grouped = &grouped{}
		}
		r.Grouped.add(&d)
	case Authorities:
		r.Authorities = appendResource(r.Authorities, &d)
	case Additionals:
		r.Additionals = appendResource(r.Additionals, &d)
	}
}

func appendResource(list []resource, d *Description) []resource {
	added := resource{
		Name: d.Name, NameIsCut: d.NameIsCut, Type: d.Type.String(), TTL: d.TTL,
		Data: d.Value, DataIsCut: d.ValueIsCut, Zone: d.Zone, HostKey: d.HostKey, Service: d.Service, Options: d.Options,
	}
	if len(d.Strings) == 0 {
		return append(list, added)
	}
	for _, text := range d.Strings {
		added.Data = text
		list = append(list, added)
	}
	return list
}

func (g *grouped) add(d *Description) {
	switch {
	case d.Zone != nil:
		g.SOA = append(g.SOA, d.Zone)
	case d.Service != nil:
		g.SRV = append(g.SRV, d.Service)
	case d.HostKey != nil:
		g.SSHFP = append(g.SSHFP, d.HostKey)
	case d.Value != "":
		list := g.valuesOf(d.Type)
		*list = append(*list, d.Value)
	default:
		g.TXT = append(g.TXT, d.Strings...)
	}
}

func (g *grouped) valuesOf(t Type) *[]string {
	switch t {
	case A:
		return &g.A
	case AAAA:
		return &g.AAAA
	case CNAME:
		return &g.CNAME
	case DNAME:
		return &g.DNAME
	case MX:
		return &g.MX
	case NS:
		return &g.NS
	case PTR:
		return &g.PTR
	}
	return &g.NULL
}

// Subject returns the first name that was asked for.
func (r *record) Subject(netip.Addr) string { return r.firstQuestion().Name }

func (r *record) firstQuestion() Question {
	if len(r.Queries) == 0 {
		return Question{}
	}
	return r.Queries[0]
}
