package smb

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// What only the record needs is kept much as it came, since most transactions never get one.
var (
	headerBuffer  = hidden("header") // the first field; again if the reply has other ids
	dialectBuffer = hidden("dialect")

	offeredBuffer  = hidden("offered dialects")
	clientBuffer   = hidden("client")
	serverBuffer   = hidden("server")
	maxSizesBuffer = hidden("largest read and write")

	hostBuffer        = hidden("host")
	ntlmVersionBuffer = hidden("version of NTLM")
	realmBuffer       = hidden("realm")
	principalBuffer   = hidden("part of a principal")
	systemBuffer      = hidden("operating system")
	managerBuffer     = hidden("LAN manager")

	pathBuffer      = hidden("path of a tree")
	isPipeBuffer    = hidden("tree of pipes") // which is empty
	shareTypeBuffer = hidden("type of a tree")
	serviceBuffer   = hidden("service")

	nameBuffer     = hidden("name")
	idBuffer       = hidden("id of a file")
	creationBuffer = hidden("disposition and options")
	openedBuffer   = hidden("times and size")
	treeNameBuffer = hidden("tree of a file")
	newNameBuffer  = hidden("new name")
	deleteBuffer   = hidden("deletion")

	statusNumber   = &app.Number{Buffer: *hidden("status"), Bits: 64}
	functionNumber = &app.Number{Buffer: *hidden("function"), Bits: 32}
)

var recordBuffers = []*app.Buffer{
	headerBuffer, dialectBuffer, offeredBuffer, clientBuffer, serverBuffer, maxSizesBuffer,
	hostBuffer, ntlmVersionBuffer, realmBuffer, principalBuffer, systemBuffer, managerBuffer,
	pathBuffer, isPipeBuffer, shareTypeBuffer, serviceBuffer,
	nameBuffer, idBuffer, creationBuffer, openedBuffer, treeNameBuffer, newNameBuffer, deleteBuffer,
}

func hidden(name string) *app.Buffer {
	return &app.Buffer{Name: "smb " + name, Ways: app.BothWays, Hidden: true}
}

const (
	creationSize = 8  // the disposition and the options of a request to create
	timesSize    = 32 // when a file was created, read, written and changed
)

func (h *header) describe(tx *app.Transaction, dir app.Direction) {
	const describedSize = 15
	data := le.AppendUint16(append(tx.Reserve(describedSize), h.version), h.command)
	tx.Add(headerBuffer, dir, le.AppendUint32(le.AppendUint64(data, h.session), h.tree))
}

func headerIn(data []byte) header {
	r := wire.Little(data)
	return header{version: r.Uint8(), command: r.Uint16(), session: r.Uint(8), tree: r.Uint32()}
}

func describeCreation(tx *app.Transaction, creation []byte) {
	tx.AddCopy(creationBuffer, app.ToServer, creation)
}

func describeOpened(tx *app.Transaction, times []byte, size uint64, id []byte) {
	data := append(tx.Reserve(timesSize+8), times...)
	tx.Add(openedBuffer, app.ToClient, le.AppendUint64(data, size))
	tx.AddCopy(idBuffer, app.ToClient, id)
}

func (h *handle) describe(tx *app.Transaction) {
	tx.Add(nameBuffer, app.ToServer, append(tx.Reserve(len(h.name)), h.name...))
	tx.AddCopy(idBuffer, app.ToServer, h.id)
}

func (f *file) describe() {
	var name string
	if f.handle.tree != nil {
		name = f.handle.tree.name
	}
	f.handle.describe(f.Tx)
	f.Tx.Add(treeNameBuffer, app.ToServer, append(f.Tx.Reserve(len(name)), name...))
}
