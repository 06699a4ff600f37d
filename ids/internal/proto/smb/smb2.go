package smb

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/share"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The commands of SMB 2 that are read beyond their headers.
const (
	negotiate2      = 0
	sessionSetup2   = 1
	treeConnect2    = 3
	treeDisconnect2 = 4
	create2         = 5
	close2          = 6
	read2           = 8
	write2          = 9
	ioctl2          = 11
	cancel2         = 12
	queryInfo2      = 16
	setInfo2        = 17
)

const (
	guidSize       = 16 // and that of a file's id
	pipeTransceive = 0x0011c017
)

// body2 returns a reader of what follows the header and the size of the structure.
func (m *message) body2() wire.Reader { return m.from(header2Size + 2) }

// pointed reads an offset and a size of two bytes each, and returns what they point to.
func (m *message) pointed(r *wire.Reader) []byte {
	return m.part(r, int(r.Uint16()), int(r.Uint16()))
}

func (c *connection) readRequest2(s *app.Session, m *message) {
	r := m.body2()
	switch m.command {
	case read2:
		c.askToRead2(s, m, &r)
	case write2:
		c.write2(s, m, &r)
	case ioctl2:
		c.askIoctl2(s, m, &r)
	case setInfo2:
		c.setInfo2(s, m, &r)
	case queryInfo2:
	case cancel2: // which has no reply
		c.conclude(s, &request{tx: c.begin(s, m)})
	default:
		c.ask2(s, m, &r)
		return
	}
	if !r.OK() {
		m.raiseMalformed(s)
	}
}

// ask2 reads a request that is a transaction of its own.
func (c *connection) ask2(s *app.Session, m *message, r *wire.Reader) {
	tx := c.begin(s, m)
	var h *handle
	switch m.command {
	case negotiate2:
		offerDialects2(tx, r)
	case sessionSetup2:
		r.Skip(10)
		readSecurity(tx, m.pointed(r))
	case treeConnect2:
		r.Skip(2)
		m.addText(tx, pathBuffer, m.pointed(r))
	case treeDisconnect2:
		c.disconnectTree(s, m)
	case create2:
		r.Skip(34)
		describeCreation(tx, r.Bytes(creationSize))
		h = c.open(s, m, m.addText(tx, nameBuffer, m.pointed(r)))
	case close2:
		r.Skip(6)
		if id := r.Bytes(guidSize); r.OK() {
			h = c.handleOf(s, m, id)
			c.askToClose(s, m, h)
		}
	}
	m.check(tx, r)
	c.await(s, m, tx, h)
}

func offerDialects2(tx *app.Transaction, r *wire.Reader) {
	count := int(r.Uint16())
	r.Skip(8)
	tx.AddCopy(clientBuffer, app.ToServer, r.Bytes(guidSize))
	r.Skip(8)
	tx.AddCopy(offeredBuffer, app.ToServer, r.Bytes(2*count))
}

func (c *connection) askToRead2(s *app.Session, m *message, r *wire.Reader) {
	r.Skip(2)
	size, offset, id := int(r.Uint32()), int64(r.Uint(8)), r.Bytes(guidSize)
	if !r.OK() {
		return
	}
	if c.exceedsOffer(app.ToClient, size) || thresholds.PieceSize[app.ToClient].IsPassed(s, int64(size)) {
		share.RaiseAlone(s, m.Dir, readRequestTooLarge)
	}
	c.askToFetch(s, m, c.handleOf(s, m, id), offset)
}

func (c *connection) write2(s *app.Session, m *message, r *wire.Reader) {
	l := load{offset: int(r.Uint16()), size: int(r.Uint32())}
	offset, id := int64(r.Uint(8)), r.Bytes(guidSize)
	if r.OK() {
		c.move(s, m, c.handleOf(s, m, id), offset, l)
	}
}

func (c *connection) askIoctl2(s *app.Session, m *message, r *wire.Reader) {
	r.Skip(2)
	function, id := r.Uint32(), r.Bytes(guidSize)
	input := load{offset: int(r.Uint32()), size: int(r.Uint32())}
	if !r.OK() {
		return
	}
	if function == pipeTransceive {
		if h := c.handleOf(s, m, id); c.moveInPipe(s, m, h, input) {
			c.askToFetch(s, m, h, 0)
			return
		}
	}
	tx := c.begin(s, m)
	tx.AddNumber(functionNumber, m.Dir, uint64(function))
	c.await(s, m, tx, nil)
}

// The classes of information that rename a file and that delete it.
const (
	renameClass      = 10
	dispositionClass = 13
)

func (c *connection) setInfo2(s *app.Session, m *message, r *wire.Reader) {
	const ofFile = 1
	kind, class, size, offset := r.Uint8(), r.Uint8(), int(r.Uint32()), int(r.Uint16())
	r.Skip(6)
	id := r.Bytes(guidSize)
	if kind != ofFile || class != renameClass && class != dispositionClass || !r.OK() {
		return
	}
	info := wire.Little(m.part(r, offset, size))
	tx := c.begin(s, m)
	c.handleOf(s, m, id).describe(tx)
	const rootSize = 8
	describeChange(tx, m, class, &info, rootSize)
	c.await(s, m, tx, nil)
}

// describeChange reads the information of either class. The versions differ in the size of a directory's handle.
func describeChange(tx *app.Transaction, m *message, class uint8, info *wire.Reader, rootSize int) {
	if class == dispositionClass {
		tx.AddCopy(deleteBuffer, m.Dir, info.Bytes(1))
	} else {
		info.Skip(2 * rootSize) // a flag, padded to that size, comes first
		m.addText(tx, newNameBuffer, info.Sized(4))
	}
	m.check(tx, info)
}

func (c *connection) readReply2(s *app.Session, m *message) {
	r := m.body2()
	if m.command == read2 || m.command == ioctl2 {
		if f := c.takeFetch(m); f.handle != nil {
			c.fetched2(s, m, f, &r)
			return
		}
	}
	asked := c.takeRequest(m)
	tx := asked.tx
	if tx == nil {
		return
	}
	switch {
	case m.command == sessionSetup2:
		m.describe(tx, m.Dir)
	case m.command == close2 && asked.handle != nil:
		c.closeHandle(s, asked.handle, success)
	case m.status != success:
	case m.command == negotiate2:
		c.negotiated2(s, tx, &r)
	case m.command == treeConnect2:
		kind := r.Uint8()
		tx.AddCopy(shareTypeBuffer, m.Dir, []byte{kind})
		c.connectTree(s, m, tx, kind == pipeShare)
	case m.command == create2:
		r.Skip(6)
		times := r.Bytes(timesSize)
		r.Skip(8) // the space that it takes
		size := r.Uint(8)
		r.Skip(8)
		id := r.Bytes(guidSize)
		describeOpened(tx, times, size, id)
		c.grant(s, m, asked.handle, id, int64(size))
	}
	if m.status == success {
		m.check(tx, &r)
	}
	c.conclude(s, &asked)
}

func (c *connection) negotiated2(s *app.Session, tx *app.Transaction, r *wire.Reader) {
	r.Skip(2)
	dialect := r.Uint16()
	r.Skip(2)
	server := r.Bytes(guidSize)
	r.Skip(8)
	sizes := r.Bytes(8)
	if !r.OK() {
		return
	}
	c.agreeOn(tx, []byte(dialectName(dialect)))
	tx.AddCopy(serverBuffer, app.ToClient, server)
	tx.AddCopy(maxSizesBuffer, app.ToClient, sizes)
	c.maxPiece = [2]int{app.ToClient: int(le.Uint32(sizes)), app.ToServer: int(le.Uint32(sizes[4:]))}
	for _, dir := range app.Directions {
		if thresholds.PieceSize[dir].IsPassed(s, int64(c.maxPiece[dir])) {
			share.Raise(tx, offerTooLarge[dir])
		}
	}
}

func (c *connection) fetched2(s *app.Session, m *message, f fetch, r *wire.Reader) {
	if m.status == endOfFile && !c.awaitsBytes(f.handle, f.offset) {
		c.endFile(s, f.handle.files[m.Dir], endOfFile, true)
	}
	if !m.status.bringsBytes() {
		return
	}
	var l load
	if m.command == read2 {
		l.offset = int(r.Uint8())
		r.Skip(1)
	} else {
		r.Skip(2 + 4 + guidSize + 8) // up to the output
		l.offset = int(r.Uint32())
	}
	l.size = int(r.Uint32())
	if r.OK() {
		c.move(s, m, f.handle, f.offset, l)
	} else if m.status == success {
		m.raiseMalformed(s)
	}
}
