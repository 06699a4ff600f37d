package nfs

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/share"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// maxCalls is how many may wait for their replies. With share.MaxFiles, that is within limit.MaxTransactions.
const maxCalls = 384

// A mount follows the calls of one flow.
type mount struct {
	calls      []call // oldest first
	unanswered int64  // those, and the ones that have given way since the last reply

	nodes share.Table[*node]
	files []*file
}

// A call waits for its reply. Replies come in any order.
type call struct {
	xid       uint32
	version   uint32
	procedure uint32
	service   gssService

	tx    *app.Transaction // its own, or that of a file which it ends; nil if there is neither
	step                   // before version 4
	steps []step           // in version 4
}

// A step is what a procedure or an operation leaves for its reply to complete.
type step struct {
	index  int    // of the operation in its compound
	name   string // of the handle that the reply will have
	node   *node  // that is read
	offset int64
}

// read reads a message that starts at an offset, and returns what is still to come of its file.
func (n *mount) read(s *app.Session, held share.Held, start int) piece {
	m := message{Held: held, xdr: xdr{wire.Big(held.Data[start:])}}
	m.Mark(s, rpcFrame, 0, m.Size)
	opening := m.Rest()
	m.xid = m.Uint32()
	switch {
	case len(opening) < openingSize || !isCall(opening) && !isReply(opening):
		m.Fail()
	case isCall(opening) != (m.Dir == app.ToServer): // the server calls back, in a program of its own
	case isReply(opening):
		m.Skip(4)
		m.Mark(s, rpcHeaderFrame, 0, m.position())
		m.Mark(s, rpcDataFrame, m.position(), m.Size)
		n.readReply(s, &m)
	case programOf(opening) == program:
		m.Skip(12)
		n.readCall(s, &m)
	}
	if m.isMalformed() {
		share.RaiseAlone(s, m.Dir, malformedData)
	}
	return m.trailing
}

func (n *mount) readCall(s *app.Session, m *message) {
	who := m.readCaller(s)
	if !m.OK() {
		return
	}
	if who.version < 2 || who.version > 4 {
		share.RaiseAlone(s, m.Dir, unknownVersion)
		return
	}
	m.markBody(s, who.version)
	c := call{xid: who.xid, version: who.version, procedure: who.procedure, service: who.service}
	switch {
	case !m.unwrap(s, who.service):
	case who.version < 4:
		n.readArguments(s, m, &who, &c)
	case who.procedure == compound:
		n.readOperations(s, m, &who, &c)
	}
	n.await(s, &c)
}

// begin opens the transaction of a procedure or an operation.
func begin(s *app.Session, who *caller, procedure uint32) *app.Transaction {
	tx := s.Begin()
	who.describe(tx)
	tx.AddNumber(versionNumber, app.ToServer, uint64(who.version))
	tx.AddNumber(procedureNumber, app.ToServer, uint64(procedure))
	return tx
}

func (n *mount) await(s *app.Session, c *call) {
	if len(n.calls) == maxCalls {
		s.Hits[limit.Transactions]++
		n.calls[0].conclude(s)
		n.calls = slices.Delete(n.calls, 0, 1)
	}
	n.unanswered++
	if n.unanswered == s.Settings.Of(thresholds.Unanswered.Setting) {
		share.RaiseAlone(s, app.ToServer, thresholds.Unanswered.Event)
	}
	if c.tx != nil {
		s.Finish(c.tx, app.ToServer)
	}
	n.calls = append(n.calls, *c)
}

func (n *mount) findCall(xid uint32) int {
	for i := range n.calls {
		if n.calls[i].xid == xid {
			return i
		}
	}
	return -1
}

func (n *mount) readReply(s *app.Session, m *message) {
	at := n.findCall(m.xid)
	if at < 0 {
		return
	}
	c := n.calls[at]
	n.calls = slices.Delete(n.calls, at, at+1)
	n.unanswered = int64(len(n.calls))

	result := outcome{state: m.Uint32()}
	hasResults := false
	if result.state == accepted {
		m.skipVerifier()
		hasResults = m.Uint32() == 0 && m.OK()
	}
	if hasResults {
		m.markBody(s, c.version)
	}
	if hasResults && c.procedure != null && m.unwrap(s, c.service) {
		result.status = m.Uint32()
		if c.version == 4 {
			n.readResults4(s, m, &c)
		} else {
			n.readResults(s, m, &c, result.status)
		}
	}
	if c.tx != nil {
		result.describe(c.tx)
	}
	c.conclude(s)
}

func (c *call) conclude(s *app.Session) {
	if c.tx != nil {
		finish(s, c.tx)
		c.tx = nil
	}
}

func finish(s *app.Session, tx *app.Transaction) {
	for _, dir := range app.Directions {
		s.Finish(tx, dir)
	}
}

// StopWaiting implements app.Waiter.
func (n *mount) StopWaiting(s *app.Session) (waited bool) {
	for i := range n.calls {
		waited = waited || n.calls[i].tx != nil
		n.calls[i].conclude(s)
	}
	return waited
}

func (n *mount) end(s *app.Session) {
	for len(n.files) > 0 {
		n.abandon(s, n.files[0])
	}
	n.StopWaiting(s)
	n.nodes.Clear(s)
}
