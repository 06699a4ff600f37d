package smb

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/share"
)

// With share.MaxFiles and the calls in pipes, these keep a connection within limit.MaxTransactions.
const (
	maxWaiting   = 256
	maxBusyPipes = 16
)

const requestComplete app.State = 1

// A connection is the parser of one. Its methods here and in files.go do what both versions have in common.
type connection struct {
	sides [2]side

	dialect  []byte // fields share it, so it is replaced and never changed
	maxPiece [2]int // what the server takes in a write and gives in a read; 0 if that is not known

	waiting    []request // oldest first
	unanswered int64     // those, and the ones that have given way since the last reply
	fetches    []fetch

	trees   share.Table[*tree]
	handles share.Table[*handle]
	opened  *handle // by an earlier command of the compound or chain in hand
	files   []*file
	pipes   []*dcerpc.Pipe // those that are not idle
}

// A request waits for its reply. Replies come in any order.
type request struct {
	header
	id        uint64
	tx        *app.Transaction
	handle    *handle // that it opens or closes
	isPending bool    // the server has said that the reply will be late
}

func (h *header) negotiates() bool { return h.is(negotiate1, negotiate2) }

func (h *header) connectsTree() bool { return h.is(treeConnectAndX, treeConnect2) }

func (h *header) is(command1, command2 uint16) bool {
	return h.version == 1 && h.command == command1 || h.version == 2 && h.command == command2
}

// begin opens a transaction for a message.
func (c *connection) begin(s *app.Session, m *message) *app.Transaction {
	tx := s.Begin()
	c.Beginning(s, tx, m.Dir)
	return tx
}

// Beginning implements dcerpc.Envelope.
func (c *connection) Beginning(s *app.Session, tx *app.Transaction, dir app.Direction) {
	c.stamp(s, tx, dir, &c.sides[dir].message.header)
}

func (c *connection) stamp(s *app.Session, tx *app.Transaction, dir app.Direction, h *header) {
	h.describe(tx, dir)
	if c.dialect != nil {
		tx.Add(dialectBuffer, dir, c.dialect)
	}
	addVersion(s, tx, dir)
}

// Ending implements dcerpc.Envelope.
func (c *connection) Ending(s *app.Session, tx *app.Transaction, dir app.Direction, isAnswered bool) {
	addVersion(s, tx, dir)
	if isAnswered {
		tx.AddNumber(statusNumber, dir, uint64(c.sides[dir].message.status))
	}
}

// addVersion gives both directions that of the first message, although SMB 2 may answer SMB 1.
func addVersion(s *app.Session, tx *app.Transaction, dir app.Direction) {
	if s.Wanted.Has(&versionNumber.Buffer) {
		tx.AddNumber(versionNumber, dir, uint64(headerIn(tx.Fields[0].Data).version))
	}
}

// await ends a request.
func (c *connection) await(s *app.Session, m *message, tx *app.Transaction, h *handle) {
	if len(c.waiting) == maxWaiting {
		s.Hits[limit.Transactions]++
		oldest := c.waiting[0]
		c.waiting = slices.Delete(c.waiting, 0, 1)
		c.conclude(s, &oldest)
	}
	c.unanswered++
	if c.unanswered == s.Settings.Of(thresholds.Unanswered.Setting) {
		share.Raise(tx, thresholds.Unanswered.Event)
	}
	c.waiting = append(c.waiting, request{header: m.header, id: m.id, tx: tx, handle: h})
	if m.negotiates() || m.connectsTree() { // what rules see of these requests depends on their replies
		tx.Reach(app.ToServer, requestComplete)
	} else {
		s.Finish(tx, app.ToServer)
	}
}

// takeRequest returns the request that a reply concludes. It has no transaction if there is none.
func (c *connection) takeRequest(m *message) request {
	at := slices.IndexFunc(c.waiting, func(r request) bool {
		isSame := r.id == m.id && r.command == m.command && r.version == m.version
		return isSame || r.negotiates() && m.negotiates()
	})
	if at < 0 {
		return request{}
	}
	r := c.waiting[at]
	if !r.isPending || m.status != pending {
		r.tx.AddNumber(statusNumber, app.ToClient, uint64(m.status))
	}
	if m.status == pending {
		c.waiting[at].isPending = true
		return request{}
	}
	c.waiting = slices.Delete(c.waiting, at, at+1)
	c.unanswered = int64(len(c.waiting))
	return r
}

// conclude finishes the transaction of a request, with or without a reply.
func (c *connection) conclude(s *app.Session, r *request) {
	if path := r.tx.Fields.Get(pathBuffer, app.ToServer); path != nil {
		buffer := shareBuffer
		if r.tx.Fields.Get(isPipeBuffer, app.ToClient) != nil {
			buffer = pipeBuffer
		}
		r.tx.Add(buffer, app.ToServer, path)
	}
	addVersion(s, r.tx, app.ToClient)
	finish(s, r.tx)
}

// StopWaiting implements app.Waiter.
func (c *connection) StopWaiting(s *app.Session) bool {
	waited := len(c.waiting)+len(c.pipes) > 0
	for i := range c.waiting {
		c.conclude(s, &c.waiting[i])
	}
	for _, pipe := range c.pipes {
		pipe.Flush(s)
	}
	c.waiting, c.pipes = nil, nil
	return waited
}

func (c *connection) agreeOn(tx *app.Transaction, dialect []byte) {
	const longestDialect = 64 // each record repeats it
	c.dialect = slices.Clone(dialect[:min(len(dialect), longestDialect)])
	tx.Add(dialectBuffer, app.ToClient, c.dialect)
}

// A tree is a share that the client has connected to.
type tree struct {
	name   string
	isPipe bool
}

// Name implements share.Named.
func (t *tree) Name() string { return t.name }

// treeKey leaves out the session in SMB 1, where all sessions of a connection have the same trees.
func (h *header) treeKey() (key [12]byte) {
	le.PutUint32(key[:], h.tree)
	if h.version == 2 {
		le.PutUint64(key[4:], h.session)
	}
	return key
}

func (c *connection) connectTree(s *app.Session, m *message, tx *app.Transaction, isPipe bool) {
	m.describe(tx, app.ToClient)
	if isPipe {
		tx.AddCopy(isPipeBuffer, app.ToClient, nil)
	}
	key := m.treeKey()
	c.trees.Put(s, key[:], &tree{share.Name(s, tx.Fields.Get(pathBuffer, app.ToServer)), isPipe})
}

// treeOf returns nil if the connection to the tree was not seen.
func (c *connection) treeOf(s *app.Session, m *message) *tree {
	key := m.treeKey()
	return c.trees.Get(s, key[:])
}

func (c *connection) disconnectTree(s *app.Session, m *message) {
	key := m.treeKey()
	c.trees.Delete(s, key[:])
}
