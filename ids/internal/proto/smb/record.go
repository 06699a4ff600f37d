package smb

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A record is a transaction. A pointer is for what Suricata logs even when it is empty.
type record struct {
	ID         uint64 `json:"id"`
	Dialect    string `json:"dialect"`
	Command    string `json:"command"`
	Status     string `json:"status,omitempty"`
	StatusCode string `json:"status_code,omitempty"`
	Session    uint64 `json:"session_id"`
	Tree       uint32 `json:"tree_id"`

	Dialects     []string `json:"client_dialects,omitempty"`
	ClientGUID   string   `json:"client_guid,omitempty"`
	ServerGUID   *string  `json:"server_guid,omitempty"`
	MaxReadSize  uint32   `json:"max_read_size,omitempty"`
	MaxWriteSize uint32   `json:"max_write_size,omitempty"`

	NTLM           *ntlm     `json:"ntlmssp,omitempty"`
	Kerberos       *ticket   `json:"kerberos,omitempty"`
	ClientSoftware *software `json:"request,omitempty"`
	ServerSoftware *software `json:"response,omitempty"`

	Filename    *string  `json:"filename,omitempty"`
	Directory   string   `json:"directory,omitempty"`
	Pipe        *string  `json:"named_pipe,omitempty"`
	Share       *string  `json:"share,omitempty"`
	ShareType   string   `json:"share_type,omitempty"`
	Service     *service `json:"service,omitempty"`
	Disposition string   `json:"disposition,omitempty"`
	Access      string   `json:"access,omitempty"`
	*attributes
	Subcommand string   `json:"subcmd,omitempty"`
	Level      string   `json:"level_of_interest,omitempty"`
	SetInfo    *setInfo `json:"set_info,omitempty"`
	Rename     *rename  `json:"rename,omitempty"`
	FileID     *string  `json:"fuid,omitempty"`

	Function string         `json:"function,omitempty"`
	Call     *dcerpc.Record `json:"dcerpc,omitempty"`
}

type ntlm struct {
	Domain  string `json:"domain"`
	User    string `json:"user"`
	Host    string `json:"host"`
	Version string `json:"version,omitempty"`
}

type ticket struct {
	Realm string   `json:"realm"`
	Names []string `json:"snames,omitempty"`
}

type software struct {
	System  string `json:"native_os"`
	Manager string `json:"native_lm"`
}

type service struct {
	Request  string `json:"request"`
	Response string `json:"response,omitempty"`
}

type attributes struct {
	Created  uint64 `json:"created"`
	Accessed uint64 `json:"accessed"`
	Modified uint64 `json:"modified"`
	Changed  uint64 `json:"changed"`
	Size     uint64 `json:"size"`
}

type setInfo struct {
	Class string `json:"class"`
	Level string `json:"info_level"`
}

type rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Subject implements app.Record.
func (r *record) Subject(server netip.Addr) string {
	switch name := cmp.Or(r.Filename, r.Share, r.Pipe); {
	case name != nil:
		return *name
	case r.Call != nil:
		return r.Call.Subject(server)
	case r.NTLM != nil:
		return r.NTLM.User
	case r.Rename != nil:
		return r.Rename.From
	}
	return r.Directory
}

// details are the fields of a transaction, whatever their direction.
type details struct{ app.Fields }

// last returns nil if the buffer has no value.
func (d details) last(buffer *app.Buffer) []byte {
	for i := range slices.Backward(d.Fields) {
		if field := &d.Fields[i]; field.Buffer == buffer {
			return field.Data
		}
	}
	return nil
}

func (d details) has(buffer *app.Buffer) bool { return d.last(buffer) != nil }

func (d details) text(buffer *app.Buffer) string { return app.Text(d.last(buffer)) }

func newRecord(view *app.View, _ app.Direction) app.Record {
	d := details{view.Fields}
	if !d.has(headerBuffer) {
		return nil
	}
	first, ids := headerIn(d.Fields[0].Data), headerIn(d.last(headerBuffer))
	r := &record{
		ID: view.Tx.ID + 1, Dialect: cmp.Or(d.text(dialectBuffer), "unknown"), Command: first.commandName(),
		Session: ids.session, Tree: ids.tree,
	}
	if result := d.last(&statusNumber.Buffer); result != nil {
		r.Status, r.StatusCode = status(app.NumberIn(result)).spell()
	}
	switch {
	case first.negotiates():
		r.Session, r.Tree = 0, 0 // there are none yet, whatever the header has
		r.addNegotiation(d, first.version)
	case first.is(sessionSetupAndX, sessionSetup2):
		r.addSession(d)
	case first.connectsTree():
		r.addTree(d, first.version)
	case d.has(nameBuffer):
		r.addFile(d, first.version)
	case d.has(&functionNumber.Buffer):
		r.Function = nameOf(functionNames, uint32(app.NumberIn(d.last(&functionNumber.Buffer))))
	default:
		r.Call = dcerpc.PipeRecord(view)
	}
	return r
}

func (r *record) addNegotiation(d details, version uint8) {
	offer := d.last(offeredBuffer)
	if version == 1 {
		names, _ := dialects1(offer)
		for _, name := range names {
			r.Dialects = append(r.Dialects, app.Text(name))
		}
	} else {
		for dialect := range slices.Chunk(offer, 2) {
			r.Dialects = append(r.Dialects, dialectName(le.Uint16(dialect)))
		}
	}
	r.ClientGUID, r.ServerGUID = spellID(d.last(clientBuffer)), new(spellID(d.last(serverBuffer)))
	sizes := wire.Little(d.last(maxSizesBuffer))
	r.MaxReadSize, r.MaxWriteSize = sizes.Uint32(), sizes.Uint32()
}

func (r *record) addSession(d details) {
	if d.has(userBuffer) {
		r.NTLM = &ntlm{Domain: d.text(domainBuffer), User: d.text(userBuffer), Host: d.text(hostBuffer)}
		if v := d.last(ntlmVersionBuffer); len(v) > 0 {
			r.NTLM.Version = fmt.Sprintf("%d.%d build %d rev %d", v[0], v[1], le.Uint16(v[2:]), v[7])
		}
	}
	if d.has(realmBuffer) {
		r.Kerberos = &ticket{Realm: d.text(realmBuffer)}
		for name := range d.All(principalBuffer, app.ToServer) {
			r.Kerberos.Names = append(r.Kerberos.Names, app.Text(name))
		}
	}
	r.ClientSoftware, r.ServerSoftware = d.software(app.ToServer), d.software(app.ToClient)
}

func (d details) software(dir app.Direction) *software {
	if d.Get(systemBuffer, dir) == nil {
		return nil
	}
	return &software{d.Text(systemBuffer, dir), d.Text(managerBuffer, dir)}
}

func (r *record) addTree(d details, version uint8) {
	if d.has(isPipeBuffer) {
		r.Pipe = new(d.text(pathBuffer))
	} else {
		r.Share = new(d.text(pathBuffer))
	}
	if version == 1 {
		r.Service = &service{d.Text(serviceBuffer, app.ToServer), d.Text(serviceBuffer, app.ToClient)}
	} else {
		r.ShareType = cmp.Or(shareTypeNames[app.NumberIn(d.last(shareTypeBuffer))], "UNKNOWN")
	}
}

const shareRoot = "<share_root>"

func (r *record) addFile(d details, version uint8) {
	name := d.text(nameBuffer)
	r.FileID = new(spellID(d.last(idBuffer)))
	switch {
	case d.has(treeNameBuffer):
		r.Filename, r.Share = &name, new(d.text(treeNameBuffer))
	case d.has(creationBuffer):
		r.addCreation(d, name)
	case d.has(newNameBuffer):
		r.Rename = &rename{name, d.text(newNameBuffer)}
		if version == 2 {
			r.SetInfo = &setInfo{"FILE_INFO", "SMB2_FILE_RENAME_INFO"}
		}
	default:
		r.Filename, r.Access = new(cmp.Or(name, shareRoot)), accessName(app.NumberIn(d.last(deleteBuffer)) != 0)
		if version == 1 {
			r.Subcommand, r.Level = "SET_PATH_INFO", "Set Disposition Information"
		}
		if version == 1 && d.has(idBuffer) {
			r.Subcommand = "SET_FILE_INFO"
		}
	}
}

func (r *record) addCreation(d details, name string) {
	const isDirectory, deleteOnClose = 0x1, 0x1000
	creation := wire.Little(d.last(creationBuffer))
	disposition, options := creation.Uint32(), creation.Uint32()
	if options&isDirectory != 0 && name != "" {
		r.Directory = name
	} else {
		r.Filename = new(cmp.Or(name, shareRoot))
	}
	r.Disposition, r.Access = cmp.Or(dispositionNames[disposition], "UNKNOWN"), accessName(options&deleteOnClose != 0)

	opened := wire.Little(d.last(openedBuffer))
	r.attributes = &attributes{readTime(&opened), readTime(&opened), readTime(&opened), readTime(&opened), opened.Uint(8)}
}

func accessName(deletes bool) string {
	if deletes {
		return "delete on close"
	}
	return "normal"
}

// readTime turns a FILETIME into seconds since 1970, or 0 if it is earlier.
func readTime(r *wire.Reader) uint64 {
	const ticksPerSecond, secondsFrom1601 = 10_000_000, 11_644_473_600
	return max(r.Uint(8)/ticksPerSecond, secondsFrom1601) - secondsFrom1601
}

// spellID spells a GUID or the id of a file. Suricata takes every group for little-endian, and the last for two.
func spellID(id []byte) string {
	switch len(id) {
	case fidSize:
		return fmt.Sprintf("%04x", le.Uint16(id))
	case guidSize:
		turned := [guidSize]byte(id)
		for _, group := range [][]byte{turned[:4], turned[4:6], turned[6:8], turned[8:10], turned[10:12], turned[12:]} {
			slices.Reverse(group)
		}
		return dcerpc.FormatUUID(turned)
	}
	return ""
}
