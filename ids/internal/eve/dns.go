package eve

import (
	"cmp"
	"net/netip"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
)

// DNS is one message, in version 3 of the format.
type DNS struct {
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

	Queries     []Resource          `json:"queries,omitempty"`
	Answers     []Resource          `json:"answers,omitempty"`
	Grouped     map[string][]string `json:"grouped,omitempty"`
	Authorities []Resource          `json:"authorities,omitempty"`
}

// A Resource is a question or an answer.
type Resource struct {
	Name string  `json:"rrname"`
	Type string  `json:"rrtype"`
	TTL  *uint32 `json:"ttl,omitempty"`
	Data string  `json:"rdata,omitempty"`
}

var (
	dnsTypes = map[uint16]string{
		1: "A", 2: "NS", 5: "CNAME", 6: "SOA", 10: "NULL", 12: "PTR", 13: "HINFO", 15: "MX", 16: "TXT", 28: "AAAA", 33: "SRV",
		35: "NAPTR", 39: "DNAME", 41: "OPT", 43: "DS", 44: "SSHFP", 46: "RRSIG", 47: "NSEC", 48: "DNSKEY", 50: "NSEC3", 52: "TLSA",
		64: "SVCB", 65: "HTTPS", 99: "SPF", 249: "TKEY", 250: "TSIG", 251: "IXFR", 252: "AXFR", 255: "ANY", 256: "URI", 257: "CAA",
	}
	dnsCodes = map[uint16]string{
		0: "NOERROR", 1: "FORMERR", 2: "SERVFAIL", 3: "NXDOMAIN", 4: "NOTIMP", 5: "REFUSED", 6: "YXDOMAIN", 7: "YXRRSET",
		8: "NXRRSET", 9: "NOTAUTH", 10: "NOTZONE",
	}
)

func nameOf(names map[uint16]string, number uint16) string {
	return cmp.Or(names[number], strconv.Itoa(int(number)))
}

func newDNS(view *flow.View, dir app.Direction) *DNS {
	m := dns.Message(view.Fields.Get(app.DNSMessage, dir))
	flags := m.Flags()
	d := &DNS{
		Version: 3, Type: [...]string{"request", "response"}[dir], TxID: view.Tx.ID, ID: m.ID(), Flags: strconv.FormatUint(uint64(flags), 16),
		Response: m.IsResponse(), Authoritative: flags&0x400 != 0, Truncated: flags&0x200 != 0, RecursionDesired: flags&0x100 != 0,
		RecursionAvailable: flags&0x80 != 0, Opcode: m.Opcode(), Code: nameOf(dnsCodes, flags&15), Grouped: map[string][]string{},
	}
	lists := [...]*[]Resource{&d.Queries, &d.Answers, &d.Authorities}
	m.Walk(dns.Authorities, func(r dns.Record) {
		if len(*lists[r.Section]) == limit.MaxQuestions {
			return
		}
		resource := Resource{Name: text(m.AppendName(nil, r.Name)), Type: nameOf(dnsTypes, r.Type)}
		if r.Section != dns.Questions {
			resource.TTL, resource.Data = &r.TTL, resourceData(m, r, resource.Type)
		}
		if r.Section == dns.Answers && resource.Data != "" {
			d.Grouped[resource.Type] = append(d.Grouped[resource.Type], resource.Data)
		}
		*lists[r.Section] = append(*lists[r.Section], resource)
	})
	return d
}

func resourceData(m dns.Message, r dns.Record, kind string) string {
	switch data := m[r.Data:r.DataEnd]; kind {
	case "A", "AAAA":
		if address, ok := netip.AddrFromSlice(data); ok {
			return address.String()
		}
	case "NS", "CNAME", "PTR", "DNAME":
		return text(m.AppendName(nil, r.Data))
	case "MX":
		return text(m.AppendName(nil, r.Data+2))
	case "TXT":
		var joined []byte
		for len(data) > 0 && int(data[0]) < len(data) {
			joined, data = append(joined, data[1:1+int(data[0])]...), data[1+int(data[0]):]
		}
		return text(joined)
	case "NULL":
		return text(data)
	}
	return ""
}
