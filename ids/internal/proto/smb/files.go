package smb

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	headerSize = 64
	maxTracked = 64 // open files, pipes and unanswered requests of one connection
)

// Commands.
const (
	treeConnect = 3
	create      = 5
	closeFile   = 6
	read        = 8
	write       = 9
)

var le = binary.LittleEndian

type fileID [16]byte

type file struct {
	id   fileID
	name []byte
	dir  app.Direction
	tx   *app.Transaction // from the first byte until it is published
	app.File
}

// A request is a CREATE or READ that waits for its response.
type request struct {
	message uint64
	name    []byte
	id      fileID
	offset  uint64
}

type files struct {
	open     []*file
	requests []request
	pipes    []uint32 // trees whose "files" are remote procedure calls
}

// readChain reads the SMB 2 commands of one message.
func (fs *files) readChain(s *app.Session, dir app.Direction, data []byte) {
	for len(data) >= headerSize && string(data[:4]) == "\xfeSMB" {
		switch status := le.Uint32(data[8:]); {
		case slices.Contains(fs.pipes, le.Uint32(data[36:])):
		case dir == app.ToServer:
			fs.readRequest(s, data)
		case status == 0:
			fs.readResponse(s, data)
		}
		next := le.Uint32(data[20:])
		if next < headerSize || next > uint32(len(data)) {
			return
		}
		data = data[next:]
	}
}

// part returns what there is of a part of a command.
func part(command []byte, offset uint16, size uint32) []byte {
	rest := command[min(int(offset), len(command)):]
	return rest[:min(size, uint32(len(rest)))]
}

func (fs *files) readRequest(s *app.Session, command []byte) {
	message, body := le.Uint64(command[24:]), command[headerSize:]
	switch kind := le.Uint16(command[12:]); {
	case kind == create && len(body) >= 48:
		name := fromUTF16(part(command, le.Uint16(body[44:]), uint32(le.Uint16(body[46:]))))
		fs.requests = remember(fs.requests, request{message: message, name: name})
	case kind == read && len(body) >= 32:
		fs.requests = remember(fs.requests, request{message: message, id: fileID(body[16:]), offset: le.Uint64(body[8:])})
	case kind == write && len(body) >= 32:
		fs.transfer(s, app.ToServer, fileID(body[16:]), le.Uint64(body[8:]), part(command, le.Uint16(body[2:]), le.Uint32(body[4:])))
	case kind == closeFile && len(body) >= 24:
		fs.finish(s, func(f *file) bool { return f.id == fileID(body[8:]) })
	}
}

func (fs *files) readResponse(s *app.Session, command []byte) {
	const pipeShare = 2
	kind, body := le.Uint16(command[12:]), command[headerSize:]
	at := slices.IndexFunc(fs.requests, func(r request) bool { return r.message == le.Uint64(command[24:]) })
	switch {
	case kind == treeConnect && len(body) > 2 && body[2] == pipeShare:
		fs.pipes = remember(fs.pipes, le.Uint32(command[36:]))
	case at < 0:
	case kind == create && len(body) >= 80:
		fs.track(s, fileID(body[64:])).name = fs.requests[at].name
	case kind == read && len(body) >= 8:
		fs.transfer(s, app.ToClient, fs.requests[at].id, fs.requests[at].offset, part(command, uint16(body[2]), le.Uint32(body[4:])))
	}
	if at >= 0 {
		fs.requests = slices.Delete(fs.requests, at, at+1)
	}
}

// remember appends to a list that forgets its oldest entry when it is full.
func remember[T request | uint32](list []T, entry T) []T {
	if len(list) == maxTracked {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, entry)
}

func (fs *files) track(s *app.Session, id fileID) *file {
	if at := slices.IndexFunc(fs.open, func(f *file) bool { return f.id == id }); at >= 0 {
		return fs.open[at]
	}
	if len(fs.open) == maxTracked {
		s.Hits[limit.Transactions]++
		oldest := fs.open[0]
		fs.finish(s, func(f *file) bool { return f == oldest })
	}
	fs.open = append(fs.open, &file{id: id})
	return fs.open[len(fs.open)-1]
}

// transfer takes in the pieces of a file that come in order, from its start.
func (fs *files) transfer(s *app.Session, dir app.Direction, id fileID, offset uint64, data []byte) {
	f := fs.track(s, id)
	if offset != uint64(f.Size) || len(data) == 0 || f.Full() {
		return
	}
	if f.tx == nil {
		f.tx, f.dir = s.Begin(), dir
		f.tx.Complete[dir.Other()] = true
		f.tx.Add(app.FileName, dir, f.tx.Keep(f.name))
	}
	if f.Write(s, f.tx, data); f.Full() {
		f.publish(s)
	}
}

func (f *file) publish(s *app.Session) {
	if f.tx != nil {
		f.tx.Add(app.FileData, f.dir, f.Data)
		s.Finish(f.tx, f.dir)
		f.tx = nil
	}
}

// finish publishes and forgets the chosen files.
func (fs *files) finish(s *app.Session, chosen func(*file) bool) {
	for _, f := range fs.open {
		if chosen(f) {
			f.publish(s)
		}
	}
	fs.open = slices.DeleteFunc(fs.open, chosen)
}

func fromUTF16(text []byte) (name []byte) {
	const maxName = 1024
	for ; len(text) >= 2 && len(name) < maxName; text = text[2:] {
		name = utf8.AppendRune(name, rune(le.Uint16(text)))
	}
	return name
}
