package nfs

import (
	"cmp"
	"hash/crc32"
	"net/netip"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// What only the record needs.
var (
	callBuffer     = hidden("call")
	nameBuffer     = hidden("name")
	newNameBuffer  = hidden("new name")
	handleBuffer   = hidden("handle")
	resultBuffer   = hidden("result")
	progressBuffer = hidden("progress")
)

func hidden(name string) *app.Buffer {
	return &app.Buffer{Name: "nfs " + name, Ways: app.BothWays, Hidden: true}
}

type record struct {
	Version   uint64    `json:"version"`
	Procedure string    `json:"procedure"`
	Filename  string    `json:"filename"`
	Handle    string    `json:"hhash,omitempty"`
	ID        uint64    `json:"id"`
	IsFile    bool      `json:"file_tx"`
	Type      string    `json:"type"`
	Status    string    `json:"status"`
	Read      *transfer `json:"read,omitempty"`
	Write     *transfer `json:"write,omitempty"`
	Rename    *rename   `json:"rename,omitempty"`

	rpc rpcRecord
}

type transfer struct {
	First   bool   `json:"first"`
	Last    bool   `json:"last"`
	LastXID uint32 `json:"last_xid"`
	Chunks  uint32 `json:"chunks"`
}

type rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type rpcRecord struct {
	XID         uint32       `json:"xid"`
	Status      string       `json:"status"`
	Flavour     string       `json:"auth_type"`
	Credentials *credentials `json:"creds,omitempty"`
}

type credentials struct {
	Machine string `json:"machine_name"`
	UID     uint32 `json:"uid"`
	GID     uint32 `json:"gid"`
}

// Subject implements app.Record.
func (r *record) Subject(netip.Addr) string { return r.Filename }

// Subject implements app.Record.
func (*rpcRecord) Subject(netip.Addr) string { return "" }

// Companion implements app.Accompanied.
func (r *record) Companion() (key string, other app.Record) { return "rpc", &r.rpc }

func addWords(tx *app.Transaction, buffer *app.Buffer, dir app.Direction, rest []byte, words ...uint32) {
	data := tx.Reserve(4*len(words) + len(rest))
	for _, word := range words {
		data = be.AppendUint32(data, word)
	}
	tx.Add(buffer, dir, append(data, rest...))
}

func addText(tx *app.Transaction, buffer *app.Buffer, text string) {
	tx.Add(buffer, app.ToServer, append(tx.Reserve(len(text)), text...))
}

func (c *caller) describe(tx *app.Transaction) {
	addWords(tx, callBuffer, app.ToServer, c.machine, c.xid, c.flavour, c.uid, c.gid)
}

func (d *node) describe(tx *app.Transaction) {
	addText(tx, nameBuffer, d.name)
	addText(tx, handleBuffer, d.handle)
}

// An outcome is what RPC and NFS say of a call.
type outcome struct{ state, status uint32 }

func (o outcome) describe(tx *app.Transaction) {
	addWords(tx, resultBuffer, app.ToClient, nil, o.state, o.status)
}

func (p progress) describe(tx *app.Transaction, dir app.Direction) {
	var isLast uint32
	if p.mayEnd {
		isLast = 1
	}
	addWords(tx, progressBuffer, dir, nil, isLast, p.lastXID, p.pieces)
}

// latest returns what the reply has of a buffer, or else the call.
func latest(fields app.Fields, buffer *app.Buffer) []byte {
	if data := fields.Get(buffer, app.ToClient); data != nil {
		return data
	}
	return fields.Get(buffer, app.ToServer)
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	fields := view.Fields
	version, ok := fields.Number(versionNumber, app.ToServer)
	if !ok {
		return nil
	}
	number, _ := fields.Number(procedureNumber, app.ToServer)
	r := &record{
		Version: version, Procedure: procedureName(uint32(version), uint32(number)),
		Filename: fields.Text(nameBuffer, app.ToServer), ID: view.Tx.ID + 1, Type: "response",
	}
	if handle := latest(fields, handleBuffer); len(handle) > 0 {
		r.Handle = strconv.FormatUint(uint64(crc32.ChecksumIEEE(handle)), 16)
	}
	if newName := fields.Get(newNameBuffer, app.ToServer); newName != nil {
		r.Rename = &rename{r.Filename, app.Text(newName)}
	}
	if p := wire.Big(latest(fields, progressBuffer)); p.Len() > 0 {
		r.addTransfer(&p, uint32(number) == writeProcedures[version])
	}

	result, who := wire.Big(latest(fields, resultBuffer)), wire.Big(latest(fields, callBuffer))
	r.rpc.Status, r.Status = nameOf(stateNames, result.Uint32()), nameOf(statusNames, result.Uint32())
	r.rpc.XID = who.Uint32()
	flavour := who.Uint32()
	r.rpc.Flavour = nameOf(flavourNames, flavour)
	if flavour == unixFlavour {
		r.rpc.Credentials = &credentials{UID: who.Uint32(), GID: who.Uint32(), Machine: app.Text(who.Rest())}
	}
	return r
}

func (r *record) addTransfer(p *wire.Reader, isWrite bool) {
	r.IsFile = true
	t := &transfer{First: true, Last: p.Uint32() != 0, LastXID: p.Uint32(), Chunks: p.Uint32()}
	if isWrite || r.Version != 3 { // Suricata does not count the piece with which it starts a file
		t.Chunks = max(t.Chunks, 1) - 1
	}
	if isWrite {
		r.Write = t
	} else {
		r.Read = t
	}
}

func nameOf(names map[uint32]string, number uint32) string {
	if name, ok := names[number]; ok {
		return name
	}
	return strconv.FormatUint(uint64(number), 10)
}

func procedureName(version, number uint32) string {
	if version == 4 {
		return nameOf(operationNames, number)
	}
	return cmp.Or(procedureOf(version, number).name, nameOf(nil, number))
}

var (
	operationNames = map[uint32]string{create4: "CREATE", read4: "READ", remove4: "REMOVE", write4: "WRITE"}
	stateNames     = map[uint32]string{accepted: "ACCEPTED", 1: "DENIED"}
	flavourNames   = map[uint32]string{0: "NULL", unixFlavour: "UNIX", 2: "SHORT", 3: "DH", 4: "KERB", 5: "RSA", gssFlavour: "GSS"}
)

// statusNames has those of version 3, whose numbers the other versions share.
var statusNames = map[uint32]string{
	0: "OK", 1: "ERR_PERM", 2: "ERR_NOENT", 5: "ERR_IO", 6: "ERR_NXIO", 13: "ERR_ACCES", 17: "ERR_EXIST", 18: "ERR_XDEV",
	19: "ERR_NODEV", 20: "ERR_NOTDIR", 21: "ERR_ISDIR", 22: "ERR_INVAL", 27: "ERR_FBIG", 28: "ERR_NOSPC", 30: "ERR_ROFS",
	31: "ERR_MLINK", 63: "ERR_NAMETOOLONG", 66: "ERR_NOTEMPTY", 69: "ERR_DQUOT", 70: "ERR_STALE", 71: "ERR_REMOTE",
	10001: "ERR_BADHANDLE", 10002: "ERR_NOT_SYNC", 10003: "ERR_BAD_COOKIE", 10004: "ERR_NOTSUPP", 10005: "ERR_TOOSMALL",
	10006: "ERR_SERVERFAULT", 10007: "ERR_BADTYPE", 10008: "ERR_JUKEBOX",
}
