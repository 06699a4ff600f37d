package smb

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxTracked bounds each of the open files, pipes and unanswered requests of one connection.
const maxTracked = 64

// A file is an open handle. Its bytes are a transaction, in the direction in which the first of them went.
type file struct {
	id         fileID
	name       []byte
	sizeAtOpen int64

	started bool
	dir     app.Direction
	tx      *app.Transaction // until the stream is closed
	stream  app.File
}

// A request is a CREATE or READ that waits for its response. Responses come in any order.
type request struct {
	message uint64
	name    []byte
	id      fileID
	offset  int64
}

// A transfer is the part of one read or write that is still to come.
type transfer struct {
	file         *file
	offset, size int64
}

type files struct {
	open     []*file
	requests []request
	pipes    []uint32 // trees whose "files" are remote procedure calls
}

// readChain reads the commands at the start of a message, and returns what the last of them has yet to bring.
func (fs *files) readChain(s *app.Session, dir app.Direction, c command) (rest transfer) {
	for ; c.isWhole(); c = c.next() {
		switch {
		case slices.Contains(fs.pipes, c.tree()):
		case dir == app.ToServer:
			rest = fs.readRequest(s, c)
		case c.succeeded():
			rest = fs.readResponse(s, c)
		}
	}
	return rest
}

func (fs *files) readRequest(s *app.Session, c command) transfer {
	kind, size := c.kind(), len(c.body())
	switch {
	case kind == create && size >= createRequestSize:
		fs.requests = remember(fs.requests, request{message: c.message(), name: c.nameToCreate()})
	case kind == read && size >= transferRequestSize:
		fs.requests = remember(fs.requests, request{message: c.message(), id: c.transferFile(), offset: c.transferOffset()})
	case kind == write && size >= transferRequestSize:
		t := transfer{fs.track(s, c.transferFile()), c.transferOffset(), int64(c.transferSize())}
		t.start(s, app.ToServer, c.dataWritten())
		return t
	case kind == closeFile && size >= closeRequestSize:
		fs.close(s, func(f *file) bool { return f.id == c.fileToClose() })
	}
	return transfer{}
}

func (fs *files) readResponse(s *app.Session, c command) transfer {
	kind, size := c.kind(), len(c.body())
	asked, wasAsked := fs.takeRequest(c.message())
	switch {
	case kind == treeConnect && size >= treeResponseSize && c.connectsPipes():
		fs.pipes = remember(fs.pipes, c.tree())
	case !wasAsked:
	case kind == create && size >= createResponseSize:
		f := fs.track(s, c.createdFile())
		f.name = asked.name
		f.sizeAtOpen = c.createdSize()
	case kind == read && size >= readResponseSize:
		t := transfer{fs.track(s, asked.id), asked.offset, int64(c.transferSize())}
		t.start(s, app.ToClient, c.dataRead())
		return t
	}
	return transfer{}
}

func (fs *files) takeRequest(message uint64) (asked request, ok bool) {
	at := slices.IndexFunc(fs.requests, func(r request) bool { return r.message == message })
	if at < 0 {
		return request{}, false
	}
	asked = fs.requests[at]
	fs.requests = slices.Delete(fs.requests, at, at+1)
	return asked, true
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
		fs.open[0].abandon(s)
		fs.open = slices.Delete(fs.open, 0, 1)
	}
	fs.open = append(fs.open, &file{id: id})
	return fs.open[len(fs.open)-1]
}

// close ends and forgets the chosen files.
func (fs *files) close(s *app.Session, chosen func(*file) bool) {
	for _, f := range fs.open {
		if chosen(f) {
			f.end(s)
		}
	}
	fs.open = slices.DeleteFunc(fs.open, chosen)
}

// abandon ends the files of a direction that has ended.
func (fs *files) abandon(s *app.Session, dir app.Direction) {
	for _, f := range fs.open {
		if f.dir == dir {
			f.abandon(s)
		}
	}
}

// abandon ends a file that the client has not closed. Only the size of one that is read tells if it is whole.
func (f *file) abandon(s *app.Session) {
	if f.dir == app.ToServer || f.sizeAtOpen == 0 {
		f.stream.CutShort()
	}
	f.end(s)
}

func (f *file) begin(s *app.Session, dir app.Direction) {
	f.started = true
	f.dir = dir
	f.tx = s.BeginIn(dir)
	info := app.FileInfo{Name: f.tx.Keep(f.name)}
	if dir == app.ToClient {
		info.Size = max(f.sizeAtOpen, 0)
	}
	s.OpenFile(&f.stream, f.tx, dir, info)
	f.stream.ShowName()
}

func (f *file) end(s *app.Session) {
	if f.tx != nil {
		f.stream.Close(s)
		s.Finish(f.tx, f.dir)
		f.tx = nil
	}
}

// start takes the bytes that came with the command.
func (t *transfer) start(s *app.Session, dir app.Direction, data []byte) {
	if !t.file.started && len(data) > 0 {
		t.file.begin(s, dir)
	}
	t.write(s, data)
}

// write takes as much of data as belongs to the transfer.
func (t *transfer) write(s *app.Session, data []byte) {
	data = data[:min(t.size, int64(len(data)))]
	if len(data) == 0 {
		return
	}
	t.file.stream.WriteAt(s, t.offset, data)
	t.advance(s, int64(len(data)))
}

// lose passes over bytes that are missing from the stream.
func (t *transfer) lose(s *app.Session, size int64) {
	size = min(size, t.size)
	if size == 0 {
		return
	}
	t.file.stream.GapAt(s, t.offset, size)
	t.advance(s, size)
}

func (t *transfer) advance(s *app.Session, size int64) {
	t.offset += size
	t.size -= size
	if t.file.stream.Satisfied() {
		t.file.end(s)
	}
}
