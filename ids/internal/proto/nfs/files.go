package nfs

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/share"
)

// A node is what a handle stands for.
type node struct {
	handle string
	name   string   // "" if it is not known
	files  [2]*file // what is being written and read
}

// Name implements share.Named.
func (d *node) Name() string { return d.name }

func (n *mount) nodeOf(s *app.Session, handle []byte) *node {
	d := n.nodes.Get(s, handle)
	if d == nil {
		d = &node{handle: string(handle)}
		n.nodes.Put(s, handle, d)
	}
	return d
}

// learn notes the name of a handle.
func (n *mount) learn(s *app.Session, handle []byte, name string) {
	if d := n.nodeOf(s, handle); d.name != name {
		n.nodes.Delete(s, handle)
		d.name = name
		n.nodes.Put(s, handle, d)
	}
}

// A file is one that is being read or written. Before version 4, no call opens or closes it.
type file struct {
	share.File
	node *node
	progress
	isCommitted bool
}

// A progress is how far a file has come.
type progress struct {
	pieces  uint32
	lastXID uint32
	mayEnd  bool // its sender has marked the latest piece as the last, or as one to be stored for good
}

// A piece is what is still to come of one read or write.
type piece struct {
	share.Piece
	file *file
	ends bool // the file is over after it
}

// fileOf returns the file of a node in a direction, which it starts if need be.
func (n *mount) fileOf(s *app.Session, d *node, dir app.Direction, who *caller, procedure uint32) *file {
	if f := d.files[dir]; f != nil {
		return f
	}
	if len(n.files) == share.MaxFiles {
		at := slices.IndexFunc(n.files, func(f *file) bool { return f.mayEnd })
		if at < 0 {
			s.Hits[limit.Transactions]++
		}
		n.abandon(s, n.files[max(at, 0)])
	}
	f := &file{File: share.File{Tx: begin(s, who, procedure), Dir: dir}, node: d}
	d.describe(f.Tx)
	f.describe(f.Tx, app.ToServer)
	d.files[dir] = f
	n.files = append(n.files, f)
	return f
}

// move reads the bytes of a read or a write, of which the message may hold only the first.
func (n *mount) move(s *app.Session, m *message, f *file, offset int64, size int) {
	if !f.IsOpen() {
		f.Open(s, f.node.name, 0, thresholds)
	}
	m.trailing = piece{Piece: f.Expect(s, offset, int64(size)), file: f}
	data := m.Bytes(min(size, m.Len()))
	m.Skip(min(-size&3, m.Len()))
	f.pieces++
	n.carry(s, &m.trailing, data)
}

// readSize reads that of the bytes of a read or a write, which must fit in the message.
func (m *message) readSize(s *app.Session) int {
	size := int(m.Uint32())
	if size <= m.Size-m.position() {
		return size
	}
	if threshold := thresholds.PieceSize[m.Dir]; threshold.IsPassed(s, int64(size)) {
		share.RaiseAlone(s, m.Dir, threshold.Event)
	}
	m.Fail()
	return 0
}

func (n *mount) carry(s *app.Session, p *piece, data []byte) {
	if p.Left() > 0 {
		p.Write(s, data)
		n.settle(s, p)
	}
}

func (n *mount) lose(s *app.Session, p *piece, size int64) {
	if p.Left() > 0 {
		p.Lose(s, size)
		n.settle(s, p)
	}
}

func (n *mount) settle(s *app.Session, p *piece) {
	switch {
	case p.Left() > 0 || !p.file.IsOpen():
	case p.ends:
		finish(s, n.close(s, p.file))
	default:
		p.file.Pause(s)
	}
}

// write reads the bytes of a write. One that is to be stored for good may be the last.
func (n *mount) write(s *app.Session, m *message, who *caller, c *call, d *node, offset int64, isSynced bool) {
	size := m.readSize(s)
	if size == 0 {
		return
	}
	if f := d.files[app.ToServer]; f != nil && f.mayEnd && offset == 0 {
		n.abandon(s, f)
	}
	f := n.fileOf(s, d, app.ToServer, who, writeProcedures[who.version])
	f.mayEnd = false
	n.move(s, m, f, offset, size)
	if isSynced && f.sync(s, who.xid) {
		n.endWith(s, m, c, f)
	}
}

// sync notes that a file is stored for good, and reports whether that is its end. Clients do this for large files
// again and again, each time after a whole number of pages.
func (f *file) sync(s *app.Session, xid uint32) (isOver bool) {
	const pageSize = 4096
	f.mayEnd, f.lastXID = true, xid
	if f.HasHoles() {
		return false
	}
	if f.Extent()%pageSize == 0 {
		f.MayEnd()
		f.Pause(s)
		return false
	}
	return true
}

// commit takes a client's call to store what it has written.
func (n *mount) commit(s *app.Session, m *message, who *caller, c *call, d *node) {
	f := d.files[app.ToServer]
	if f == nil {
		return
	}
	if who.version == 3 {
		f.pieces++
	}
	if who.version == 3 && !f.isCommitted {
		f.Tx.AddNumber(procedureNumber, app.ToServer, commit3)
	}
	f.isCommitted = true
	if f.sync(s, who.xid) {
		n.endWith(s, m, c, f)
	}
}

// endWith closes a file after a call. Its record waits for the reply, if it can.
func (n *mount) endWith(s *app.Session, m *message, c *call, f *file) {
	if m.trailing.file == f && m.trailing.Left() > 0 {
		m.trailing.ends = true
		return
	}
	c.conclude(s)
	c.tx = n.close(s, f)
}

// fetched reads the bytes in the reply to a read.
func (n *mount) fetched(s *app.Session, m *message, c *call, read step, isLast bool) {
	size := m.readSize(s)
	f := read.node.files[app.ToClient]
	if !m.OK() || f == nil && size == 0 {
		return
	}
	if f == nil {
		f = n.fileOf(s, read.node, app.ToClient, &caller{xid: c.xid, version: c.version}, readProcedures[c.version])
	}
	if size > 0 {
		n.move(s, m, f, read.offset, size)
	}
	if isLast {
		f.mayEnd, f.lastXID = true, c.xid
	}
	isAhead := f.HasHoles() || read.offset > f.Extent()
	if f.mayEnd && (!isAhead || !n.awaitsBytes(read.node)) {
		n.endWith(s, m, c, f)
	}
}

// awaitsBytes reports whether a read of a node is unanswered.
func (n *mount) awaitsBytes(d *node) bool {
	reads := func(read step) bool { return read.node == d }
	for i := range n.calls {
		if c := &n.calls[i]; reads(c.step) || slices.ContainsFunc(c.steps, reads) {
			return true
		}
	}
	return false
}

// close ends a file, and returns its transaction to be finished.
func (n *mount) close(s *app.Session, f *file) *app.Transaction {
	f.Close(s, f.mayEnd)
	f.describe(f.Tx, app.ToClient)
	f.node.files[f.Dir] = nil
	n.files = slices.DeleteFunc(n.files, func(other *file) bool { return other == f })
	return f.Tx
}

func (n *mount) abandon(s *app.Session, f *file) { finish(s, n.close(s, f)) }
