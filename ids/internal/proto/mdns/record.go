package mdns

import (
	"net/netip"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
)

// A record is one message.
type record struct {
	Type        string         `json:"type"`
	ID          uint16         `json:"id"`
	Flags       []string       `json:"flags,omitempty"`
	Opcode      uint8          `json:"opcode"`
	Code        uint8          `json:"rcode"`
	Queries     []dns.Question `json:"queries,omitempty"`
	Answers     []resource     `json:"answers,omitempty"`
	Authorities []resource     `json:"authorities,omitempty"`
	Additionals []resource     `json:"additionals,omitempty"`

	// Omitted counts the entries that are left out for their size. Suricata has no such field.
	Omitted int `json:"omitted,omitempty"`
}

// A resource has its data under the name of its type. One of a type that is foreign to mDNS has only that name.
type resource struct {
	Name      string       `json:"rrname"`
	NameIsCut bool         `json:"rrname_truncated,omitempty"`
	A         string       `json:"a,omitempty"`
	AAAA      string       `json:"aaaa,omitempty"`
	PTR       string       `json:"ptr,omitempty"`
	CNAME     string       `json:"cname,omitempty"`
	MX        string       `json:"mx,omitempty"`
	NS        string       `json:"ns,omitempty"`
	NULL      string       `json:"null,omitempty"`
	NSEC      string       `json:"nsec,omitempty"`
	HINFO     string       `json:"hinfo,omitempty"`
	TXT       []string     `json:"txt,omitempty"`
	SRV       *dns.Service `json:"srv,omitempty"`
	SOA       *dns.Zone    `json:"soa,omitempty"`
	SSHFP     *dns.HostKey `json:"sshfp,omitempty"`
	OPT       []dns.Option `json:"opt,omitempty"`
	DataIsCut bool         `json:"rdata_truncated,omitempty"`
	OtherType string       `json:"rrtype,omitempty"`
}

var flagNames = []struct {
	flag dns.Flag
	name string
}{
	{dns.Authoritative, "aa"}, {dns.Truncated, "tc"}, {dns.RecursionDesired, "rd"}, {dns.RecursionAvailable, "ra"},
	{dns.ReservedZ, "z"}, {dns.AuthenticData, "ad"}, {dns.CheckingDisabled, "cd"},
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	m := vocabulary.MessageIn(view, dir)
	if m == nil {
		return nil
	}
	r := &record{Type: "request", ID: m.ID(), Opcode: m.Opcode(), Code: m.Code()}
	if m.IsResponse() {
		r.Type = "response"
	}
	for _, named := range flagNames {
		if m.Has(named.flag) {
			r.Flags = append(r.Flags, named.name)
		}
	}
	r.Omitted = m.Describe(r.add)
	return r
}

func (r *record) add(d dns.Description) {
	switch d.Section {
	case dns.Questions:
		r.Queries = append(r.Queries, dns.Question{Name: d.Name, Type: typeName(d.Type), NameIsCut: d.NameIsCut})
	case dns.Answers:
		r.Answers = append(r.Answers, newResource(&d))
	case dns.Authorities:
		r.Authorities = append(r.Authorities, newResource(&d))
	case dns.Additionals:
		r.Additionals = append(r.Additionals, newResource(&d))
	}
}

func typeName(t dns.Type) string { return strings.ToLower(t.String()) }

func newResource(d *dns.Description) resource {
	const hostInfo, nextSecure = 13, 47
	r := resource{
		Name: d.Name, NameIsCut: d.NameIsCut, DataIsCut: d.ValueIsCut,
		TXT: d.Strings, SRV: d.Service, SOA: d.Zone, SSHFP: d.HostKey, OPT: d.Options,
	}
	switch d.Type {
	case dns.TXT, dns.SRV, dns.SOA, dns.SSHFP, dns.OPT:
	case dns.A:
		r.A = d.Value
	case dns.AAAA:
		r.AAAA = d.Value
	case dns.PTR:
		r.PTR = d.Value
	case dns.CNAME:
		r.CNAME = d.Value
	case dns.MX:
		r.MX = d.Value
	case dns.NS:
		r.NS = d.Value
	case dns.NULL:
		r.NULL = d.Value
	case hostInfo:
		r.HINFO = app.Text(d.Raw)
	case nextSecure:
		r.NSEC = app.Text(d.Raw)
	default:
		r.OtherType = typeName(d.Type)
	}
	return r
}

// Subject returns the first name that was asked for, or else answered.
func (r *record) Subject(netip.Addr) string {
	switch {
	case len(r.Queries) > 0:
		return r.Queries[0].Name
	case len(r.Answers) > 0:
		return r.Answers[0].Name
	}
	return ""
}
