package dns

import (
	"encoding/hex"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A Description is an entry as text, for a record. Of its data it has what suits its type, if that is sound.
type Description struct {
	Section   Section
	Name      string
	NameIsCut bool
	Type      Type
	TTL       uint32
	Raw       []byte // the data, which belongs to the message

	Value      string // an address or a name, or the data of NULL
	ValueIsCut bool
	Strings    []string
	Options    []Option
	Zone       *Zone
	Service    *Service
	HostKey    *HostKey
}

// An Option is one in OPT.
type Option struct {
	Code uint16 `json:"code"`
	Data string `json:"data"`
}

// A Zone is the data of SOA.
type Zone struct {
	Server       string `json:"mname"`
	ServerIsCut  bool   `json:"mname_truncated,omitempty"`
	Mailbox      string `json:"rname"`
	MailboxIsCut bool   `json:"rname_truncated,omitempty"`
	Serial       uint32 `json:"serial"`
	Refresh      uint32 `json:"refresh"`
	Retry        uint32 `json:"retry"`
	Expire       uint32 `json:"expire"`
	Minimum      uint32 `json:"minimum"`
}

// A Service is the data of SRV.
type Service struct {
	Priority uint16 `json:"priority"`
	Weight   uint16 `json:"weight"`
	Port     uint16 `json:"port"`
	Name     string `json:"name"`
}

// A HostKey is the data of SSHFP.
type HostKey struct {
	Fingerprint string `json:"fingerprint"`
	Algorithm   uint8  `json:"algo"`
	Type        uint8  `json:"type"`
}

// Describe visits each entry but an empty OPT among the additionals, which most messages have. It returns how
// many it has left out, since their text would be out of proportion to the message.
func (m Message) Describe(visit func(Description)) (omitted int) {
	const entryCost = 128 // what one takes in a record besides its text
	room := maxName + textPerByte*len(m)
	m.walk(Additionals, func(e entry) {
		if e.section == Additionals && e.kind == OPT && e.data == e.dataEnd {
			return
		}
		if room < 0 {
			omitted++
			return
		}
		owner, data := m.nameAt(e.name), m.contentOf(&e)
		d := m.describe(&e, owner, &data)
		room -= (entryCost+owner.size)*max(len(d.Strings), 1) + data.target.size + data.mailbox.size
		if room < 0 {
			omitted++
			return
		}
		visit(d)
	})
	return omitted
}

func (m Message) describe(e *entry, owner name, data *content) Description {
	d := Description{
		Section: e.section, Name: m.text(owner), NameIsCut: owner.isCut(), Type: e.kind, TTL: e.ttl, Raw: m[e.data:e.dataEnd],
	}
	if len(d.Raw) == 0 || data.flaws&broken != 0 {
		return d
	}
	numbers := wire.Big(d.Raw)
	switch e.kind {
	case A, AAAA:
		if address, ok := netip.AddrFromSlice(d.Raw); ok {
			d.Value = address.String()
		}
	case NS, CNAME, PTR, DNAME, MX:
		d.Value, d.ValueIsCut = m.text(data.target), data.target.isCut()
	case NULL:
		d.Value = app.Text(d.Raw)
	case TXT:
		eachString(d.Raw, func(text []byte) { d.Strings = append(d.Strings, app.Text(text)) })
	case OPT:
		eachOption(d.Raw, func(code uint16, value []byte) {
			d.Options = append(d.Options, Option{code, hex.EncodeToString(value)})
		})
	case SOA:
		d.Zone = m.zone(data)
	case SRV:
		d.Service = &Service{Priority: numbers.Uint16(), Weight: numbers.Uint16(), Port: numbers.Uint16(), Name: m.text(data.target)}
	case SSHFP:
		d.HostKey = &HostKey{Algorithm: numbers.Uint8(), Type: numbers.Uint8(), Fingerprint: app.HexPairs(numbers.Rest())}
	}
	return d
}

func (m Message) zone(data *content) *Zone {
	timers := wire.Big(m[data.end:])
	return &Zone{
		Server: m.text(data.target), ServerIsCut: data.target.isCut(),
		Mailbox: m.text(data.mailbox), MailboxIsCut: data.mailbox.isCut(),
		Serial: timers.Uint32(), Refresh: timers.Uint32(), Retry: timers.Uint32(), Expire: timers.Uint32(), Minimum: timers.Uint32(),
	}
}

func (m Message) text(n name) string {
	var room [256]byte
	return app.Text(m.appendName(room[:0], n))
}

func (n name) isCut() bool { return n.flaws&tooLong != 0 }
