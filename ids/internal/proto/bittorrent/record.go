package bittorrent

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is a message. That of a malformed one is empty.
type record struct {
	ID       string          `json:"transaction_id"`
	Version  string          `json:"client_version,omitempty"`
	Method   string          `json:"request_type,omitempty"`
	Failure  *failureRecord  `json:"error,omitempty"`
	Query    *queryRecord    `json:"request,omitempty"`
	Response *responseRecord `json:"response,omitempty"`
}

type failureRecord struct {
	Code uint16 `json:"num"`
	Text string `json:"msg"`
}

type queryRecord struct {
	Node        string  `json:"id"`
	Target      string  `json:"target,omitempty"`
	InfoHash    string  `json:"info_hash,omitempty"`
	Token       string  `json:"token,omitempty"`
	ImpliedPort *uint16 `json:"implied_port,omitempty"`
	Port        *uint16 `json:"port,omitempty"`
}

type responseRecord struct {
	Node   string    `json:"id"`
	Nodes  []contact `json:"nodes,omitempty"`
	Nodes6 []contact `json:"nodes6,omitempty"`
	Peers  []contact `json:"values,omitempty"`
	Token  string    `json:"token,omitempty"`
}

// A contact is a node, or a peer, which has no id.
type contact struct {
	ID      string `json:"id,omitempty"`
	Address string `json:"ip"`
	Port    uint16 `json:"port"`
}

const idSize, ipv4Size, ipv6Size, portSize = 20, 4, 16, 2

func newRecord(view *app.View, dir app.Direction) app.Record {
	m, _ := decode(view.Fields.Get(messageBuffer, dir))
	inHex := hex.EncodeToString
	r := &record{ID: inHex(m.id), Version: inHex(m.version)}
	switch string(m.kind) {
	case query:
		r.Method = app.Text(m.method)
		r.Query = &queryRecord{inHex(m.node), inHex(m.target), inHex(m.infoHash), inHex(m.token), optional(m.impliedPort), optional(m.port)}
	case response:
		r.Response = &responseRecord{inHex(m.node), nodesIn(m.nodes, ipv4Size), nodesIn(m.nodes6, ipv6Size), peersIn(m.peers), inHex(m.token)}
	case failure:
		code, _ := m.code.number()
		r.Failure = &failureRecord{code, app.Text(m.text)}
	}
	return r
}

func optional(v value) *uint16 {
	if n, ok := v.number(); ok {
		return &n
	}
	return nil
}

func nodesIn(data []byte, addressSize int) (nodes []contact) {
	size := idSize + addressSize + portSize
	for node := range slices.Chunk(data, size) {
		if len(node) == size {
			nodes = append(nodes, newContact(node[:idSize], node[idSize:]))
		}
	}
	return nodes
}

func peersIn(peers value) (contacts []contact) {
	for peer := range peers.items() {
		if place := peer.text(); len(place) == ipv4Size+portSize || len(place) == ipv6Size+portSize {
			contacts = append(contacts, newContact(nil, place))
		}
	}
	return contacts
}

// newContact takes an address of either size, followed by a port.
func newContact(id, place []byte) contact {
	portAt := len(place) - portSize
	address, _ := netip.AddrFromSlice(place[:portAt])
	return contact{hex.EncodeToString(id), address.String(), binary.BigEndian.Uint16(place[portAt:])}
}

// Subject returns the hash of the torrent that a query is about.
func (r *record) Subject(netip.Addr) string {
	if r.Query == nil {
		return ""
	}
	return r.Query.InfoHash
}
