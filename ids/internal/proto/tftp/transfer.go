package tftp

import "github.com/pinspot/pinspot/ids/internal/app"

const usualBlockSize = 512

// A transfer puts the blocks of one file in order.
type transfer struct {
	request []byte
	dir     app.Direction // in which the blocks go

	tx        *app.Transaction // nil until the first block
	file      app.File
	blockSize int
	highest   int64 // the number of the furthest block, which on the wire starts again at 0 after 65,535
	size      int64 // of the file, once its last block has come
	hasLast   bool
	isOver    bool
}

// newTransfer takes the request, and the direction in which its sender's packets go.
func newTransfer(request []byte, fromClient app.Direction) transfer {
	t := transfer{request: request, dir: fromClient, blockSize: usualBlockSize}
	if opcodeOf(request) == readRequest {
		t.dir = fromClient.Other()
	}
	return t
}

func (t *transfer) agreeOn(blockSize int) {
	if blockSize > 0 && t.tx == nil {
		t.blockSize = blockSize
	}
}

func (t *transfer) readBlock(s *app.Session, packet []byte) {
	wrapped, data := splitBlock(packet)
	number := t.highest + int64(int16(wrapped-uint16(t.highest)))
	if t.isOver || number < 1 {
		return
	}
	if t.tx == nil {
		t.blockSize = max(t.blockSize, len(data)) // in case the options were not captured
		t.open(s)
	}
	t.highest = max(t.highest, number)
	offset := (number - 1) * int64(t.blockSize)
	t.file.WriteAt(s, offset, data)
	if len(data) < t.blockSize {
		t.size, t.hasLast = offset+int64(len(data)), true
	}
	if t.isWhole() {
		t.end(s)
	}
}

func (t *transfer) isWhole() bool { return t.hasLast && t.file.Received() >= t.size }

func (t *transfer) open(s *app.Session) {
	t.tx = s.BeginMessage(t.dir)
	t.tx.LeaveUnlogged() // its request has the record
	request := t.tx.Keep(t.request)
	t.tx.Add(requestBuffer, t.dir, request)
	name, _ := splitRequest(request)
	s.OpenFile(&t.file, t.tx, t.dir, app.FileInfo{Name: name})
	t.file.ShowName()
}

func (t *transfer) end(s *app.Session) {
	if t.tx == nil {
		return
	}
	if !t.isWhole() {
		t.file.CutShort()
	}
	t.file.Close(s)
	s.Finish(t.tx, t.dir)
	t.tx, t.isOver = nil, true
}
