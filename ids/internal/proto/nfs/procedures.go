package nfs

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/share"
)

// This file has versions 2 and 3, which differ in their numbers and their sizes.

const (
	null    = 0
	getAttr = 1

	read2  = 6
	write2 = 8

	read3   = 6
	write3  = 7
	commit3 = 21
)

// These are by version.
var (
	readProcedures  = [...]uint32{2: read2, 3: read3, 4: read4}
	writeProcedures = [...]uint32{2: write2, 3: write3, 4: write4}
)

// A shape is what the arguments of a procedure start with, and what its results tell.
type shape uint8

const (
	ignored  shape = iota
	inspects       // a handle
	lists          // likewise, and the reply has names with their handles
	looksUp        // a directory and a name, and the reply has its handle
	creates        // likewise, and in version 3 the reply may have none
	names          // a directory and a name
	renames        // two of those
	reads
	writes
	commits
)

type procedure struct {
	name string
	shape
}

var procedures = [...][]procedure{
	2: {
		{"NULL", ignored}, {"GETATTR", inspects}, {"SETATTR", ignored}, {"ROOT", ignored}, {"LOOKUP", looksUp},
		{"READLINK", ignored}, {"READ", reads}, {"WRITECACHE", ignored}, {"WRITE", writes}, {"CREATE", creates},
		{"REMOVE", names}, {"RENAME", renames}, {"LINK", ignored}, {"SYMLINK", ignored}, {"MKDIR", names},
		{"RMDIR", names}, {"READDIR", ignored}, {"STATFS", ignored},
	},
	3: {
		{"NULL", ignored}, {"GETATTR", inspects}, {"SETATTR", ignored}, {"LOOKUP", looksUp}, {"ACCESS", inspects},
		{"READLINK", ignored}, {"READ", reads}, {"WRITE", writes}, {"CREATE", creates}, {"MKDIR", names},
		{"SYMLINK", ignored}, {"MKNOD", ignored}, {"REMOVE", names}, {"RMDIR", names}, {"RENAME", renames},
		{"LINK", ignored}, {"READDIR", ignored}, {"READDIRPLUS", lists}, {"FSSTAT", ignored}, {"FSINFO", ignored},
		{"PATHCONF", ignored}, {"COMMIT", commits},
	},
}

func procedureOf(version, number uint32) procedure {
	if known := procedures[version]; number < uint32(len(known)) {
		return known[number]
	}
	return procedure{}
}

const fileSync = 2 // a write that the server must store for good

func (m *message) handle(version uint32) []byte {
	const size2, largest = 32, 128
	if version == 2 {
		return m.Bytes(size2)
	}
	handle := m.opaque()
	if len(handle) > largest {
		m.Fail()
		return nil
	}
	return handle
}

func (m *message) offset(version uint32) int64 {
	if version == 2 {
		return int64(m.Uint32())
	}
	return int64(m.Uint(8))
}

func (n *mount) readArguments(s *app.Session, m *message, who *caller, c *call) {
	shape := procedureOf(c.version, c.procedure).shape
	var handle []byte
	if shape != ignored {
		handle = m.handle(c.version)
	}
	switch {
	case shape < reads:
		c.tx = begin(s, who, c.procedure)
		n.describeArguments(s, m, c, shape, handle)
	case !m.OK():
	case shape == reads:
		c.node, c.offset = n.nodeOf(s, handle), m.offset(c.version)
		n.fileOf(s, c.node, app.ToClient, who, c.procedure)
	case shape == commits:
		n.commit(s, m, who, c, n.nodeOf(s, handle))
	case c.version == 2:
		m.Skip(4)
		offset := m.offset(c.version)
		m.Skip(4)
		n.write(s, m, who, c, n.nodeOf(s, handle), offset, true)
	default:
		offset := m.offset(c.version)
		m.Skip(4) // the size, which comes again
		n.write(s, m, who, c, n.nodeOf(s, handle), offset, m.Uint32() == fileSync)
	}
}

func (n *mount) describeArguments(s *app.Session, m *message, c *call, shape shape, handle []byte) {
	if c.procedure == getAttr { // clients ask all the time
		c.tx.LeaveUnlogged()
	}
	switch shape {
	case ignored:
		return
	case inspects, lists:
		n.nodeOf(s, handle).describe(c.tx)
		return
	case looksUp, creates:
		c.name = share.Name(s, m.opaque())
		addText(c.tx, nameBuffer, c.name)
	default:
		c.tx.AddCopy(nameBuffer, m.Dir, m.opaque())
	}
	if shape != looksUp {
		c.tx.AddCopy(handleBuffer, m.Dir, handle)
	}
	if shape == renames {
		m.handle(c.version)
		c.tx.AddCopy(newNameBuffer, m.Dir, m.opaque())
	}
}

// readResults reads what follows the status.
func (n *mount) readResults(s *app.Session, m *message, c *call, status uint32) {
	shape := procedureOf(c.version, c.procedure).shape
	switch {
	case status != 0 && c.node != nil:
		if f := c.node.files[app.ToClient]; f != nil && !f.IsOpen() {
			n.endWith(s, m, c, f)
		}
	case status != 0:
	case shape == creates && c.version == 3 && !m.flag():
	case shape == looksUp || shape == creates:
		if handle := m.handle(c.version); m.OK() {
			n.learn(s, handle, c.name)
			if shape == looksUp && c.tx != nil {
				c.tx.AddCopy(handleBuffer, m.Dir, handle)
			}
		}
	case shape == lists:
		n.readListing(s, m)
	case c.node != nil && c.version == 2:
		const beforeSize, afterSize = 20, 44 // in the attributes
		m.Skip(beforeSize)
		size := int64(m.Uint32())
		m.Skip(afterSize)
		ahead := m.xdr
		n.fetched(s, m, c, c.step, c.offset+int64(ahead.Uint32()) >= size)
	case c.node != nil:
		m.skipAttributes3()
		m.Skip(4) // the size, which comes again
		n.fetched(s, m, c, c.step, m.flag())
	}
}

func (m *message) skipAttributes3() {
	const size = 84
	if m.flag() {
		m.Skip(size)
	}
}

func (n *mount) readListing(s *app.Session, m *message) {
	m.skipAttributes3()
	m.Skip(8) // a verifier
	for m.flag() {
		m.Skip(8) // the number of the file
		name := m.opaque()
		m.Skip(8) // a cookie
		m.skipAttributes3()
		if !m.flag() {
			continue
		}
		if handle := m.handle(3); m.OK() {
			n.learn(s, handle, share.Name(s, name))
		}
	}
}
