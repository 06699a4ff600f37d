package flow

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// parse hands the delivered bytes of a direction to the parser, finding one first if need be.
func (t *Tracker) parse(f *Flow, dir app.Direction) {
	talk, h := f.talk, &f.talk.halves[dir]
	if !talk.settled && t.recognise(f, dir) {
		t.parse(f, dir.Other()) // such as a server's greeting, which did not give the protocol away
	}
	if talk.parser == nil {
		t.watchForTLS(f, dir)
	}
	for talk.parser != nil && !h.ended && h.parsed < h.delivered {
		f.probed[dir], talk.session.Boundary[dir] = true, false
		used := talk.parser.Parse(&talk.session, dir, h.Bytes(h.parsed, h.delivered))
		if h.parsed += int64(used); talk.session.Boundary[dir] {
			h.boundary = h.parsed
		}
		if t.heed(f); used == 0 {
			return
		}
	}
	if !talk.settled && !f.probed[dir] && h.parsed < h.delivered {
		t.recogniseAgain(f, dir)
	}
}

// recogniseAgain looks at the bytes that follow a switch of protocol in the same delivery.
func (t *Tracker) recogniseAgain(f *Flow, dir app.Direction) {
	if t.recognise(f, dir) {
		t.parse(f, dir)
	}
}

// recognise judges the first bytes of a direction, and reports whether they settled the protocol.
func (t *Tracker) recognise(f *Flow, dir app.Direction) bool {
	talk, h := f.talk, &f.talk.halves[dir]
	data := h.Bytes(h.parsed, h.delivered)
	protocol := app.Failed
	if transfer := t.claimTransfer(f); transfer != nil {
		protocol, talk.session.Transfer = app.FTPData, transfer
	} else if !f.probed[dir] {
		protocol = proto.InStream(data, f.SrcPort, f.DstPort).Protocol
	}
	f.probed[dir], f.foreign[dir] = protocol != app.Unknown, protocol == app.Failed && !f.probed[dir] || f.foreign[dir]
	if !protocol.Known() && f.probed != [2]bool{true, true} && len(data) <= limit.MaxMessage {
		return false
	}
	f.protocol, talk.settled = max(protocol, app.Failed), true
	talk.session.Protocol, talk.parser = f.protocol, proto.NewStreamParser(f.protocol)
	return true
}

// tlsRequests are how clients ask for TLS in protocols that have no parser here: LDAP and POP3.
var tlsRequests = [][]byte{[]byte("1.3.6.1.4.1.1466.20037"), []byte("STLS\r\n")}

// watchForTLS starts over on a flow of no known protocol once its server has answered such a request.
func (t *Tracker) watchForTLS(f *Flow, dir app.Direction) {
	const opening = 512 // such a request comes first, or nearly
	client := &f.talk.halves[app.ToServer]
	if f.protocol != app.Failed || dir != app.ToClient || client.delivered > opening {
		return
	}
	for _, request := range tlsRequests {
		if bytes.Contains(client.Bytes(max(client.parsed, client.Start()), client.delivered), request) {
			client.parsed, f.talk.halves[dir].parsed = client.delivered, f.talk.halves[dir].delivered
			t.switchProtocol(f)
			return
		}
	}
}

// heed acts on what the parser has just said.
func (t *Tracker) heed(f *Flow) {
	s := &f.talk.session
	if s.Announced != nil {
		t.expectTransfer(f, s.Announced)
		s.Announced = nil
	}
	if len(s.Open) > limit.MaxTransactions && !s.Open[len(s.Open)-limit.MaxTransactions].Complete[app.ToClient] {
		s.GiveUp(limit.Transactions)
	}
	switch {
	case s.Switching:
		t.switchProtocol(f)
	case s.Stopped:
		t.stopParser(f)
	}
}

func (t *Tracker) switchProtocol(f *Flow) {
	t.stopParser(f)
	for _, dir := range app.Directions {
		t.flush(f, dir, Switch)
	}
	f.talk.settled, f.probed, f.foreign, f.announced = false, [2]bool{}, [2]bool{}, [2]bool{}
}

// endParsing tells the parser that a direction has ended.
func (t *Tracker) endParsing(f *Flow, dir app.Direction) {
	talk, h := f.talk, &f.talk.halves[dir]
	if talk.parser == nil || h.ended {
		return
	}
	h.ended, talk.session.Boundary[dir] = true, false
	talk.parser.End(&talk.session, dir, h.Bytes(h.parsed, h.delivered))
	if talk.session.Boundary[dir] {
		h.boundary = h.delivered
	}
	t.heed(f)
}

// stopParser lets the parser publish what it holds, and completes its transactions.
func (t *Tracker) stopParser(f *Flow) {
	talk := f.talk
	if talk.parser == nil {
		return
	}
	for _, dir := range app.Directions {
		if !talk.halves[dir].ended {
			talk.parser.End(&talk.session, dir, nil)
		}
	}
	for _, tx := range talk.session.Open {
		tx.Complete = [2]bool{true, true}
	}
	talk.parser, talk.session.Stopped, talk.session.Switching = nil, false, false
}

// A transferKey names an FTP data connection that is yet to come, whichever host opens it.
type transferKey struct {
	low, high span.Point
	port      uint16
}

func transferKeyOf(f *Flow, port uint16) transferKey {
	if f.Src.Less(f.Dst) {
		return transferKey{f.Src, f.Dst, port}
	}
	return transferKey{f.Dst, f.Src, port}
}

func (t *Tracker) expectTransfer(control *Flow, transfer *app.Transfer) {
	const maxExpected = 1024
	if !mayBeFTP(&control.Tuple) {
		return
	}
	if len(t.shard.transfers) == maxExpected {
		t.Counts.Hits[limit.TrackedEntries]++
		clear(t.shard.transfers)
	}
	t.shard.transfers[transferKeyOf(control, transfer.Port)] = transfer
}

func (t *Tracker) claimTransfer(f *Flow) *app.Transfer {
	if len(t.shard.transfers) == 0 || !mayBeFTP(&f.Tuple) {
		return nil
	}
	key := transferKeyOf(f, f.DstPort)
	defer delete(t.shard.transfers, key)
	return t.shard.transfers[key]
}
