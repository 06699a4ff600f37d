package smb

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/share"
)

const (
	maxFetches  = 1024
	unknownName = "<unknown>"
)

// A handle is something that the client has opened.
type handle struct {
	id   []byte // nil until the server has given it one
	name string
	size int64 // when it was opened
	tree *tree // nil if it is not known

	files [2]*file // what is being written and read
	pipe  *dcerpc.Pipe
}

// Name implements share.Named.
func (h *handle) Name() string { return h.name }

type file struct {
	share.File
	handle *handle
}

// A fetch is a request whose reply will bring bytes of a file or a pipe.
type fetch struct {
	command uint16
	id      uint64
	handle  *handle
	offset  int64
}

// open returns a handle for a request to open something, which later commands of the same message may use at once.
func (c *connection) open(s *app.Session, m *message, name []byte) *handle {
	c.opened = &handle{name: share.Name(s, name), tree: c.treeOf(s, m)}
	return c.opened
}

// grant takes the server's reply to that.
func (c *connection) grant(s *app.Session, m *message, h *handle, id []byte, size int64) {
	if h == nil || len(id) == 0 {
		return
	}
	if former := c.handles.Get(s, id); former != nil {
		c.closeHandle(s, former, noStatus)
	}
	h.id, h.size = slices.Clone(id), size
	if h.tree == nil {
		h.tree = c.treeOf(s, m)
	}
	c.handles.Put(s, id, h)
}

// handleOf returns what an id in a request stands for.
func (c *connection) handleOf(s *app.Session, m *message, id []byte) *handle {
	if c.opened != nil && (m.version == 1 || bytes.Count(id, []byte{0xff}) == len(id)) {
		return c.opened
	}
	h := c.handles.Get(s, id)
	if h == nil {
		h = &handle{id: slices.Clone(id), name: unknownName, tree: c.treeOf(s, m)}
		c.handles.Put(s, id, h)
	}
	c.opened = nil
	if m.version == 2 {
		c.opened = h
	}
	return h
}

// askToClose ends what the client has written. What it has asked to read may still come, before the reply.
func (c *connection) askToClose(s *app.Session, m *message, h *handle) {
	if !c.awaitsBytes(h, -1) {
		c.closeHandle(s, h, m.closingStatus())
		return
	}
	c.endFile(s, h.files[app.ToServer], m.closingStatus(), true)
}

// closingStatus is that in the record of a file that the client closes.
func (m *message) closingStatus() status {
	if m.version == 1 {
		return noStatus
	}
	return success
}

func (c *connection) closeHandle(s *app.Session, h *handle, result status) {
	for _, f := range h.files {
		c.endFile(s, f, result, true)
	}
	if h.pipe != nil {
		h.pipe.Flush(s)
	}
	if c.handles.Get(s, h.id) == h {
		c.handles.Delete(s, h.id)
	}
}

func (c *connection) askToFetch(s *app.Session, m *message, h *handle, offset int64) {
	if len(c.fetches) == maxFetches {
		s.Hits[limit.Transactions]++
		c.fetches = slices.Delete(c.fetches, 0, maxFetches/2)
	}
	c.fetches = append(c.fetches, fetch{m.command, m.id, h, offset})
}

// findFetch returns the place of the fetch that a message belongs to, or -1.
func (c *connection) findFetch(command uint16, id uint64) int {
	return slices.IndexFunc(c.fetches, func(f fetch) bool { return f.id == id && f.command == command })
}

// takeFetch returns the fetch that a reply answers. It has no handle if there is none.
func (c *connection) takeFetch(m *message) fetch {
	at := c.findFetch(m.command, m.id)
	if at < 0 || m.status == pending {
		return fetch{}
	}
	f := c.fetches[at]
	c.fetches = slices.Delete(c.fetches, at, at+1)
	return f
}

// awaitsBytes reports whether a read of a handle is unanswered, before an offset if that is not -1.
func (c *connection) awaitsBytes(h *handle, before int64) bool {
	return slices.ContainsFunc(c.fetches, func(f fetch) bool { return f.handle == h && uint64(f.offset) < uint64(before) })
}

// pipeOf returns the pipe that some bytes belong to, or nil if they are no remote procedure calls.
func (c *connection) pipeOf(h *handle, data []byte) *dcerpc.Pipe {
	inPipeTree := h.tree != nil && h.tree.isPipe
	mayBePipe := h.tree == nil && h.files == [2]*file{} && len(data) >= dcerpc.HeaderSize
	if h.pipe == nil && len(data) > 0 && (inPipeTree || mayBePipe) && dcerpc.MayStart(data) {
		h.pipe = dcerpc.NewPipe(c)
	}
	return h.pipe
}

// move starts on the bytes of a write or of the reply to a read.
func (c *connection) move(s *app.Session, m *message, h *handle, offset int64, l load) {
	data, fits := m.heldOf(l)
	tooLarge := thresholds.PieceSize[m.Dir].Event
	if !fits {
		raiseBothWays(s, tooLarge)
		return
	}
	t := &c.sides[m.Dir].transfer
	switch pipe := c.pipeOf(h, data); {
	case pipe != nil:
		*t = transfer{pipe: pipe, pipeLeft: int64(l.size)}
	case l.size == 0, h.tree != nil && h.tree.isPipe:
		return
	default:
		f := c.fileOf(s, m, h)
		if f.Overlaps(offset) {
			share.Raise(f.Tx, fileOverlap)
		}
		if c.exceedsOffer(m.Dir, l.size) {
			share.Raise(f.Tx, tooLarge)
		}
		*t = transfer{file: f, piece: f.Expect(s, offset, int64(l.size))}
	}
	c.carry(s, m.Dir, data)
}

// moveInPipe is move for the commands that only pipes have. It reports whether the bytes are remote procedure calls.
func (c *connection) moveInPipe(s *app.Session, m *message, h *handle, l load) bool {
	data, fits := m.heldOf(l)
	if !fits || c.pipeOf(h, data) == nil {
		return false
	}
	c.move(s, m, h, 0, l)
	return true
}

func (c *connection) exceedsOffer(dir app.Direction, size int) bool {
	return c.maxPiece[dir] > 0 && size > c.maxPiece[dir]
}

func (c *connection) fileOf(s *app.Session, m *message, h *handle) *file {
	if f := h.files[m.Dir]; f != nil {
		return f
	}
	if len(c.files) == share.MaxFiles {
		s.Hits[limit.Transactions]++
		c.endFile(s, c.idlestFile(), noStatus, false)
	}
	f := &file{File: share.File{Tx: c.begin(s, m), Dir: m.Dir}, handle: h}
	addVersion(s, f.Tx, m.Dir.Other())
	f.describe()
	var size int64
	if m.Dir == app.ToClient {
		size = h.size
	}
	f.Open(s, h.name, size, thresholds)
	h.files[m.Dir] = f
	c.files = append(c.files, f)
	return f
}

// idlestFile returns the oldest that the other side is not in the middle of.
func (c *connection) idlestFile() *file {
	if f := c.files[0]; f != c.sides[f.Dir].transfer.file {
		return f
	}
	return c.files[1]
}

// endFile ends a file, if there is one.
func (c *connection) endFile(s *app.Session, f *file, result status, isOver bool) {
	if f == nil {
		return
	}
	if t := &c.sides[f.Dir].transfer; t.file == f {
		*t = transfer{}
	}
	f.Close(s, isOver)
	if result != noStatus {
		f.Tx.AddNumber(statusNumber, app.ToClient, uint64(result))
	}
	finish(s, f.Tx)
	f.handle.files[f.Dir] = nil
	c.files = slices.DeleteFunc(c.files, func(other *file) bool { return other == f })
}

func (c *connection) abandonFiles(s *app.Session, dir app.Direction) {
	for _, f := range slices.Clone(c.files) {
		if f.Dir == dir {
			c.endFile(s, f, noStatus, false)
		}
	}
}

// feed writes to a pipe, and keeps the list of those that hold something.
func (c *connection) feed(s *app.Session, pipe *dcerpc.Pipe, dir app.Direction, data []byte) {
	c.pipes = slices.DeleteFunc(c.pipes, func(other *dcerpc.Pipe) bool { return other == pipe || other.IsIdle() })
	if len(c.pipes) == maxBusyPipes {
		s.Hits[limit.Transactions]++
		c.pipes[0].Flush(s)
		c.pipes = slices.Delete(c.pipes, 0, 1)
	}
	pipe.Write(s, dir, data)
	if !pipe.IsIdle() {
		c.pipes = append(c.pipes, pipe)
	}
}

// breakPipes is for a gap, which may have had bytes of any.
func (c *connection) breakPipes(s *app.Session, dir app.Direction) {
	for _, pipe := range c.pipes {
		pipe.Gap(s, dir)
	}
	if t := &c.sides[dir].transfer; t.pipeLeft > 0 && !slices.Contains(c.pipes, t.pipe) {
		t.pipe.Gap(s, dir)
	}
}
