package dialogue

import (
	"encoding/binary"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A DNS is a message of DNS or mDNS. Its entries come from DNSQuestion and DNSRecord.
type DNS struct {
	Flags                                        uint16
	Questions, Answers, Authorities, Additionals []string
}

func (m DNS) String() string {
	header := binary.BigEndian.AppendUint16([]byte{0x12, 0x34}, m.Flags)
	var entries strings.Builder
	for _, section := range [][]string{m.Questions, m.Answers, m.Authorities, m.Additionals} {
		header = binary.BigEndian.AppendUint16(header, uint16(len(section)))
		entries.WriteString(strings.Join(section, ""))
	}
	return string(header) + entries.String()
}

// DNSAsked is a pointer to the first name of a message.
const DNSAsked = "\xc0\x0c"

// DNSName returns a name as it is on the wire.
func DNSName(name string) string {
	var labels strings.Builder
	for label := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' }) {
		labels.WriteString(traffic.Sized(1, label))
	}
	return labels.String() + "\x00"
}

// DNSQuestion takes a name as it is on the wire.
func DNSQuestion(name string, kind uint16) string {
	return string(binary.BigEndian.AppendUint16([]byte(name), kind)) + "\x00\x01"
}

// DNSRecord returns one that lives for a minute.
func DNSRecord(name string, kind uint16, data string) string {
	return DNSQuestion(name, kind) + "\x00\x00\x00\x3c" + traffic.Sized(2, data)
}

// DNSLookup returns a query for all about www.a.example, and a response with each type whose data is read.
func DNSLookup() (query, response string) {
	question := []string{DNSQuestion(DNSName("www.a.example"), 255)}
	cookie := DNSRecord(DNSName(""), 41, "\x00\x0a"+traffic.Sized(2, "8 random"))
	timers := "\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00\x04\x00\x00\x00\x05"
	answer := DNS{
		Flags: 0x8580, Questions: question,
		Answers: []string{
			DNSRecord(DNSAsked, 5, DNSName("host.b.example")),
			DNSRecord("\xc0\x2b", 1, "\xc0\x00\x02\x50"), // the name before
			DNSRecord(DNSAsked, 15, "\x00\x0a"+DNSName("mail.a.example")),
			DNSRecord(DNSAsked, 16, traffic.Sized(1, "one")+traffic.Sized(1, "two")),
			DNSRecord(DNSAsked, 33, "\x00\x01\x00\x02\x01\x85"+DNSName("service.a.example")),
			DNSRecord(DNSAsked, 44, "\x04\x02\xab\xcd"),
			DNSRecord(DNSAsked, 257, "\x00\x05issueca.example"),
		},
		Authorities: []string{DNSRecord(DNSName("zone.example"), 6, DNSName("primary.example")+DNSName("keeper.example")+timers)},
		Additionals: []string{DNSRecord(DNSName("glue.example"), 1, "\xc0\x00\x02\x35"), cookie},
	}
	return DNS{Flags: 0x0100, Questions: question, Additionals: []string{cookie}}.String(), answer.String()
}

// MDNSBrowse returns a query for printers, and a printer's response.
func MDNSBrowse() (query, response string) {
	service, printer := DNSName("_ipp._tcp.local"), DNSName("Office._ipp._tcp.local")
	answer := DNS{
		Flags:       0x8400,
		Answers:     []string{DNSRecord(service, 12, printer)},
		Additionals: []string{DNSRecord(printer, 16, traffic.Sized(1, "ty=Toy")+traffic.Sized(1, "note=Hall"))},
	}
	return DNS{Questions: []string{DNSQuestion(service, 12)}}.String(), answer.String()
}
