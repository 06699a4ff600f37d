package ike

import (
	"fmt"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

type recordV2 struct {
	Errors  int      `json:"errors"`
	Notices []string `json:"notify,omitempty"`
}

func (r *record) addV2(m *message, chosen []byte) {
	const initiatorFlag = 0x08
	r.V2 = &recordV2{}
	r.Role = "initiator"
	if m.flags&initiatorFlag == 0 {
		r.Role = "responder"
		r.addChoice(chosen)
	}
	// Suricata lists the type that each header announces, down to the one that says that none follows.
	r.Payloads = append(r.Payloads, payloadNamesV2.of(uint16(m.first)))
	payloads := chainOf(m.first, m.payloads)
	for kind, body := range payloads.all() {
		r.Payloads = append(r.Payloads, payloadNamesV2.of(uint16(payloads.next)))
		if kind == notifyV2 {
			r.V2.addNotice(body)
		}
	}
}

func (r *recordV2) addNotice(body []byte) {
	const beforeType, firstStatus = 2, 16384
	notice := wire.Big(body)
	notice.Skip(beforeType)
	kind := notice.Uint16()
	if !notice.OK() {
		return
	}
	r.Notices = append(r.Notices, noticeNames.of(kind))
	if kind < firstStatus {
		r.Errors++
	}
}

func (r *record) addChoice(association []byte) {
	proposals := chainOf(proposalPart, association)
	for _, body := range proposals.all() {
		p, _ := readProposal(body)
		for kind, id := range p.transformsV2() {
			switch kind {
			case cipherTransform:
				r.Cipher = cipherNames.of(id)
			case integrityTransform:
				r.Authentication = integrityNames.of(id)
			case groupTransform:
				r.Group = groupNames.of(id)
			}
		}
	}
}

// A registry has the names in the log of some of IANA's numbers.
type registry struct {
	title string // spelled with a number that has no name
	names map[uint16]string
}

func (r *registry) of(number uint16) string {
	if name, ok := r.names[number]; ok {
		return name
	}
	return fmt.Sprintf("%s(%d / %#[2]x)", r.title, number)
}
