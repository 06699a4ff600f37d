package dns

import (
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// An oldQuery is a request in version 2 of the record, which has room for one question.
type oldQuery struct {
	Version   int    `json:"version"`
	Type      string `json:"type"`
	ID        uint16 `json:"id"`
	Name      string `json:"rrname"`
	NameIsCut bool   `json:"rrname_truncated,omitempty"`
	NameType  string `json:"rrtype,omitempty"`
	TxID      uint64 `json:"tx_id"`
	ReservedZ bool   `json:"z,omitempty"`
	Opcode    uint8  `json:"opcode"`
	Omitted   int    `json:"omitted,omitempty"`
}

// An oldAnswer is a response in that version.
type oldAnswer struct {
	Version            int    `json:"version"`
	Type               string `json:"type"`
	ID                 uint16 `json:"id"`
	Flags              string `json:"flags"`
	Response           bool   `json:"qr,omitempty"`
	Authoritative      bool   `json:"aa,omitempty"`
	Truncated          bool   `json:"tc,omitempty"`
	RecursionDesired   bool   `json:"rd,omitempty"`
	RecursionAvailable bool   `json:"ra,omitempty"`
	ReservedZ          bool   `json:"z,omitempty"`
	Opcode             uint8  `json:"opcode"`
	Name               string `json:"rrname"`
	NameIsCut          bool   `json:"rrname_truncated,omitempty"`
	NameType           string `json:"rrtype,omitempty"`
	Code               string `json:"rcode"`

	Answers     []resource `json:"answers,omitempty"`
	Grouped     *grouped   `json:"grouped,omitempty"`
	Authorities []resource `json:"authorities,omitempty"`
	Additionals []resource `json:"additionals,omitempty"`
	Omitted     int        `json:"omitted,omitempty"`
}

func (r *record) inOldVersion(dir app.Direction) app.Record {
	question := r.firstQuestion()
	omitted := r.Omitted + max(len(r.Queries)-1, 0)
	if dir == app.ToServer {
		return &oldQuery{
			Version: oldVersion, Type: "query", ID: r.ID, TxID: r.TxID, ReservedZ: r.ReservedZ, Opcode: r.Opcode,
			Name: question.Name, NameIsCut: question.NameIsCut, NameType: question.Type, Omitted: omitted,
		}
	}
	return &oldAnswer{
		Version: oldVersion, Type: "answer", ID: r.ID, Flags: r.Flags, Opcode: r.Opcode, Code: r.Code,
		Response: r.Response, Authoritative: r.Authoritative, Truncated: r.Truncated,
		RecursionDesired: r.RecursionDesired, RecursionAvailable: r.RecursionAvailable, ReservedZ: r.ReservedZ,
		Name: question.Name, NameIsCut: question.NameIsCut, NameType: question.Type,
		Answers: r.Answers, Grouped: r.Grouped, Authorities: r.Authorities, Additionals: r.Additionals, Omitted: omitted,
	}
}

// Subject returns the name that was asked for.
func (q *oldQuery) Subject(netip.Addr) string { return q.Name }

// Subject returns the name that was asked for.
func (a *oldAnswer) Subject(netip.Addr) string { return a.Name }
