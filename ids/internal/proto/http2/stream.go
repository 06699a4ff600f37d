package http2

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
)

// A message is one direction of a stream.
type message struct {
	http.Message2
	size, shownSize int // of its fields, as RFC 7541 counts it
	hasHead         bool
	isCut           bool // it has fields that are not known
	overflowed      bool

	frames     int
	typesSeen  [4]uint64 // a bit for each
	numbers    int
	lastWindow uint32

	body    app.File
	isSized bool
	isDNS   bool
	ended   bool
}

func (m *message) raise(event *app.Event) {
	m.Tx.Raise(event, m.Dir)
	m.Tx.EchoEvents(m.Dir)
}

func (m *message) raiseIf(isOdd bool, event *app.Event) {
	if isOdd {
		m.raise(event)
	}
}

// overflow is for a message that has more than is kept of it.
func (m *message) overflow(s *app.Session, event *app.Event) {
	m.raise(event)
	m.countOverflow(s)
}

func (m *message) countOverflow(s *app.Session) {
	if !m.overflowed {
		m.overflowed = true
		s.Hits[limit.Message]++
	}
}

// addNumber adds a value of a field that any number of frames may have.
func (m *message) addNumber(s *app.Session, n *app.Number, value uint64) {
	if m.numbers == limit.MaxHeaders {
		m.countOverflow(s)
		return
	}
	m.numbers++
	m.Tx.AddNumber(n, m.Dir, value)
}

// addWindow leaves out a value that is the same as the one before, as most of a long download's are.
func (m *message) addWindow(s *app.Session, increment uint32) {
	if s.Wanted.Has(&windowNumber.Buffer) && (increment != m.lastWindow || increment == 0) {
		m.lastWindow = increment
		m.addNumber(s, windowNumber, uint64(increment))
	}
}

func (m *message) noteFrame(s *app.Session, kind frameType) {
	word, bit := &m.typesSeen[kind/64], uint64(1)<<(kind%64)
	if *word&bit == 0 {
		*word |= bit
		m.Tx.AddNumber(frameTypeNumber, m.Dir, uint64(kind))
	}
	m.frames++
	if m.frames > s.Settings.Int(maxFrames) {
		m.raise(tooManyFrames)
	}
}

// openBody is for each frame of data.
func (m *message) openBody(s *app.Session) {
	if m.body.IsOpen() {
		return
	}
	m.showHead(s)
	m.isSized = m.Get("content-length") != nil
	m.isDNS = isDNSType(m.Get("content-type"))
	if !m.OpenBody(s, &m.body, codingEvents) {
		m.raise(invalidRange)
	}
}

// A stream is a request with its response, or a frame that is about the connection.
//
// Either end may reset it, or widen its window, after its own message. So its transaction is open both ways until
// both have ended.
type stream struct {
	id           uint32
	messages     [2]message
	wasReset     bool
	hasReadQuery bool
	hasDNS       bool
}

// isIdle reports whether the stream waits for nothing: it has been reset, or has had no more than a priority.
func (st *stream) isIdle() bool {
	return st.wasReset || st.messages[app.ToServer].size+st.messages[app.ToClient].size == 0 && !st.hasOpenBody()
}

func (st *stream) hasOpenBody() bool {
	return st.messages[app.ToServer].body.IsOpen() || st.messages[app.ToClient].body.IsOpen()
}

// closeBody ends the file of a direction.
func (st *stream) closeBody(s *app.Session, dir app.Direction) {
	m := &st.messages[dir]
	if m.body.IsOpen() {
		m.body.Close(s)
		m.Tx.EchoEvents(dir)
		st.readDNSBody(s, m)
	}
}

// maxOpen leaves room for the transactions of the connection and of DNS.
const maxOpen = limit.MaxTransactions - 2

// streams are those of one connection.
type streams struct {
	list    []*stream // oldest first
	spare   *stream
	highest uint32

	closed     [32]uint32 // the latest that ended in good order
	closedNext int
}

// find returns nil unless the stream is open.
func (all *streams) find(id uint32) *stream {
	for _, st := range slices.Backward(all.list) {
		if st.id == id {
			return st
		}
	}
	return nil
}

// open returns a stream, which it starts if need be.
func (all *streams) open(s *app.Session, id uint32) *stream {
	if st := all.find(id); st != nil {
		return st
	}
	if len(all.list) == maxOpen {
		all.makeRoom(s)
	}
	st := all.spare
	if st == nil {
		st = new(stream)
	}
	all.spare = nil
	st.begin(s, id)
	all.list = append(all.list, st)
	all.highest = max(all.highest, id)
	if most := s.Settings.Int(maxStreams); len(all.list) > most && all.countBusy() >= most && id != 0 {
		st.messages[app.ToServer].raise(tooManyStreams)
	}
	return st
}

// endEarlier is for a frame of a message. Some peer might read one that follows the end, so that starts a transaction.
func (all *streams) endEarlier(s *app.Session, id uint32, dir app.Direction) {
	if st := all.find(id); st != nil && st.messages[dir].ended {
		all.finish(s, st, dir)
	}
}

func (st *stream) begin(s *app.Session, id uint32) {
	tx := s.Begin()
	tx.Protocol = Protocol // whatever the flow has become
	tx.AddNumber(streamNumber, app.ToServer, uint64(id))
	st.id = id
	for _, dir := range app.Directions {
		st.messages[dir].Tx, st.messages[dir].Dir = tx, dir
	}
	st.messages[app.ToServer].AddVersion()
}

func (all *streams) countBusy() (count int) {
	for _, st := range all.list {
		if !st.isIdle() {
			count++
		}
	}
	return count
}

// makeRoom lets go of the oldest stream that is idle, or else of the oldest.
func (all *streams) makeRoom(s *app.Session) {
	at := slices.IndexFunc(all.list, (*stream).isIdle)
	if at < 0 {
		s.Hits[limit.Transactions]++
	}
	all.finish(s, all.list[max(at, 0)], app.ToClient)
}

// end is for the last frame of a direction's message.
func (all *streams) end(s *app.Session, st *stream, dir app.Direction) {
	st.closeBody(s, dir)
	st.messages[dir].ended = true
	if !st.messages[dir.Other()].ended {
		return
	}
	if !st.wasReset {
		all.closed[all.closedNext] = st.id
		all.closedNext = (all.closedNext + 1) % len(all.closed)
	}
	all.finish(s, st, dir)
}

// reset ends the sender's message. What the other end has sent meanwhile is yet to come.
func (all *streams) reset(s *app.Session, st *stream, dir app.Direction) {
	st.wasReset = true
	st.messages[dir].body.CutShort()
	st.messages[dir.Other()].body.Glimpse(s)
	all.end(s, st, dir)
}

func (all *streams) hasClosed(id uint32) bool { return id != 0 && slices.Contains(all.closed[:], id) }

// finish completes a stream's transaction after a frame in a direction, and lets go of it.
func (all *streams) finish(s *app.Session, st *stream, last app.Direction) {
	for _, dir := range app.Directions {
		m := &st.messages[dir]
		m.body.CutShort()
		st.closeBody(s, dir)
		if m.ended || m.size > 0 || st.id == 0 {
			m.showHead(s)
		}
		if m.size == 0 { // what is no message lacks no header
			m.Tx.LoseRest(dir)
		}
	}
	tx := st.messages[last].Tx
	if st.hasDNS {
		s.LogAs(DNSProtocol, tx, last)
	}
	boundary := s.Boundary // the other direction may be within a frame
	s.Finish(tx, last.Other())
	s.Finish(tx, last)
	s.Boundary = boundary

	all.list = slices.DeleteFunc(all.list, func(other *stream) bool { return other == st })
	request, response := st.messages[app.ToServer].Fields, st.messages[app.ToClient].Fields
	*st = stream{}
	if cap(request)+cap(response) <= mostFieldsKept {
		clear(request)
		clear(response)
		st.messages[app.ToServer].Fields, st.messages[app.ToClient].Fields = request[:0], response[:0]
		all.spare = st
	}
}

// mostFieldsKept is how many a stream may have room for and still be used again.
const mostFieldsKept = 128
