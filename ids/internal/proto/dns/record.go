package dns

import (
	"cmp"
	"net/netip"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const recordVersion = 3

// textPerByte bounds a record by its message, in which two bytes can stand for a name of a thousand.
const textPerByte = 32

// A record is one message.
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
	Opcode             uint8  `json:"opcode"`
	Code               string `json:"rcode"`

	Queries     []resource          `json:"queries,omitempty"`
	Answers     []resource          `json:"answers,omitempty"`
	Grouped     map[string][]string `json:"grouped,omitempty"`
	Authorities []resource          `json:"authorities,omitempty"`

	// Omitted counts the entries that are left out for their number or their size. Suricata has no such field.
	Omitted int `json:"omitted,omitempty"`
}

// A resource is a question or an answer.
type resource struct {
	Name string  `json:"rrname"`
	Type string  `json:"rrtype"`
	TTL  *uint32 `json:"ttl,omitempty"`
	Data string  `json:"rdata,omitempty"`
}

var (
	typeNames = map[uint16]string{
		1: "A", 2: "NS", 5: "CNAME", 6: "SOA", 10: "NULL", 12: "PTR", 13: "HINFO", 15: "MX", 16: "TXT", 28: "AAAA", 33: "SRV",
		35: "NAPTR", 39: "DNAME", 41: "OPT", 43: "DS", 44: "SSHFP", 46: "RRSIG", 47: "NSEC", 48: "DNSKEY", 50: "NSEC3", 52: "TLSA",
		64: "SVCB", 65: "HTTPS", 99: "SPF", 249: "TKEY", 250: "TSIG", 251: "IXFR", 252: "AXFR", 255: "ANY", 256: "URI", 257: "CAA",
	}
	codeNames = map[uint16]string{
		0: "NOERROR", 1: "FORMERR", 2: "SERVFAIL", 3: "NXDOMAIN", 4: "NOTIMP", 5: "REFUSED", 6: "YXDOMAIN", 7: "YXRRSET",
		8: "NXRRSET", 9: "NOTAUTH", 10: "NOTZONE",
	}
)

func nameOf(names map[uint16]string, number uint16) string {
	return cmp.Or(names[number], strconv.Itoa(int(number)))
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	m := message(view.Fields.Get(messageBuffer, dir))
	if m == nil {
		return nil
	}
	r := &record{
		Version:            recordVersion,
		Type:               [...]string{"request", "response"}[dir],
		TxID:               view.Tx.ID,
		ID:                 m.id(),
		Flags:              strconv.FormatUint(uint64(m.flags()), 16),
		Response:           m.has(isResponse),
		Authoritative:      m.has(isAuthoritative),
		Truncated:          m.has(isTruncated),
		RecursionDesired:   m.has(recursionDesired),
		RecursionAvailable: m.has(recursionAvailable),
		Opcode:             m.opcode(),
		Code:               nameOf(codeNames, m.responseCode()),
		Grouped:            map[string][]string{},
	}
	room := textPerByte * len(m)
	m.walk(authorities, func(e entry) { r.add(m, e, &room) })
	return r
}

func (r *record) add(m message, e entry, room *int) {
	list := [...]*[]resource{&r.Queries, &r.Answers, &r.Authorities}[e.section]
	if len(*list) == maxRecords || *room < 0 {
		r.Omitted++
		return
	}
	added := resource{Name: app.Text(m.appendName(nil, e.name)), Type: nameOf(typeNames, e.kind)}
	if e.section != questions {
		added.TTL = new(e.ttl)
		added.Data = resourceData(m, e, added.Type)
	}
	if e.section == answers && added.Data != "" {
		r.Grouped[added.Type] = append(r.Grouped[added.Type], added.Data)
	}
	*room -= len(added.Name) + len(added.Data)
	*list = append(*list, added)
}

func resourceData(m message, e entry, kind string) string {
	const preferenceSize = 2
	data := m[e.data:e.dataEnd]
	switch kind {
	case "A", "AAAA":
		if address, ok := netip.AddrFromSlice(data); ok {
			return address.String()
		}
	case "NS", "CNAME", "PTR", "DNAME":
		return app.Text(m.appendName(nil, e.data))
	case "MX":
		return app.Text(m.appendName(nil, e.data+preferenceSize))
	case "TXT":
		return app.Text(joinStrings(data))
	case "NULL":
		return app.Text(data)
	}
	return ""
}

// joinStrings joins those that each follow a byte with their size.
func joinStrings(data []byte) (joined []byte) {
	for len(data) > 0 && int(data[0]) < len(data) {
		end := 1 + int(data[0])
		joined = append(joined, data[1:end]...)
		data = data[end:]
	}
	return joined
}

// Subject returns the first name that was asked for.
func (r *record) Subject(netip.Addr) string {
	if len(r.Queries) == 0 {
		return ""
	}
	return r.Queries[0].Name
}
