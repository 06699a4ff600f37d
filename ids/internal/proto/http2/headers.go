package http2

import (
	"bytes"
	"iter"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
	tcpstream "github.com/pinspot/pinspot/ids/internal/stream"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

const (
	// maxRepeats is how many bytes a block may give by naming entries of the table that it has had already.
	maxRepeats = 4096

	// What a field costs beyond the bytes that came on the wire: it is copied into several buffers, and each is scanned.
	fieldCost    = 300
	borrowedCost = 2 * app.ScanCost
)

// A block is the encoded fields of a message, which several frames may carry.
type block struct {
	isOpen     bool
	frames     uint32 // the stream that those name
	stream     uint32 // the one that it is about, which differs for a promise
	endsStream bool
	isCut      bool
	data       tcpstream.Stream
}

func (b *block) write(s *app.Session, piece []byte) (hasRoom bool) {
	room := s.Settings.Int(maxBlockSize) - int(b.data.End())
	b.data.Add(s.Pool, b.data.End(), piece[:min(room, len(piece))])
	return len(piece) <= room
}

// closeBlock decodes the block in hand, whole or not.
func (p *parser) closeBlock(s *app.Session, h *half) {
	b := h.block
	if !b.isOpen {
		return
	}
	h.block = block{}
	st := p.streams.open(s, b.stream)
	m := &st.messages[h.dir]
	reading := blockReading{Session: s, half: h, message: m, isCut: b.isCut}
	held := h.decoder.size
	reading.decode(b.data.Bytes(0, b.data.End()))
	*s.Pool.Account += h.decoder.size - held
	if reading.lostTable {
		h.loseTable(s)
	}
	b.data.Release(s.Pool)

	m.isCut = m.isCut || reading.isCut || reading.lacksFields
	m.addEntries(s, reading.entries)
	st.readQuery(s)
	if b.stream == 0 {
		p.streams.finish(s, st, h.dir)
	} else if b.endsStream {
		p.streams.end(s, st, h.dir)
	}
}

// A blockReading turns a block into the entries that its transaction keeps.
type blockReading struct {
	*app.Session
	half    *half
	message *message

	entries []byte
	repeats int // in bytes

	isCut       bool
	lacksFields bool
	lostTable   bool // some of what was inserted is not known
}

func (r *blockReading) decode(data []byte) {
	d := &r.half.decoder
	d.blocks++
	r.lostTable = r.isCut
	for in := wire.Big(data); in.Len() > 0; {
		it := d.next(&in, r.mayCopy)
		r.judge(it, in.Len())
		if it.kind == aField || it.kind != refused && it.kind != cutShort && r.hasRoom(0) {
			r.entries = r.message.appendEntry(r.entries, it)
		}
		if it.kind == hugeNumber || it.kind == cutShort {
			r.lostTable, r.lacksFields = true, true
			break
		}
	}
	if d.overflowed {
		d.overflowed = false
		r.message.raise(tableOverflow)
	}
	d.text = bytes.Buffer{}
}

func (r *blockReading) mayCopy(it item) bool {
	if it.isRepeat {
		r.repeats += it.borrowed
	}
	if it.isRepeat && r.repeats > maxRepeats {
		r.message.raise(repeatsTooLong)
		return false
	}
	isPaid := r.hasRoom(it.borrowed) && r.Spend(fieldCost+borrowedCost*limit.Work(it.borrowed))
	r.lacksFields = r.lacksFields || !isPaid
	return isPaid
}

func (r *blockReading) hasRoom(size int) bool {
	if r.message.size+size <= limit.MaxMessage {
		return true
	}
	r.message.overflow(r.Session, tooManyHeaders)
	return false
}

func (r *blockReading) judge(it item, left int) {
	isUnknown := it.kind == unknownIndex || it.isNameless
	r.lacksFields = r.lacksFields || isUnknown
	switch {
	case isUnknown && r.half.hasLostTable:
		r.NoteUnparsed("http2 with a lost table")
	case isUnknown || it.kind == zeroIndex:
		r.message.raise(invalidHeader)
	case it.kind == cutShort && !r.isCut:
		r.message.raise(invalidFrameData)
	case it.kind == hugeNumber:
		r.message.raise(invalidHeader)
		r.message.raise(integerOverflow)
		if left > 0 {
			r.message.raise(unreadHeaders)
		}
	}
}

// appendEntry appends an item in the form that entriesBuffer has, and counts its size.
func (m *message) appendEntry(entries []byte, it item) []byte {
	m.size += len(it.name) + len(it.value) + entryOverhead
	entries = append(entries, byte(it.kind))
	switch it.kind {
	case aField:
		entries = append(be.AppendUint32(entries, uint32(len(it.name))), it.name...)
		entries = append(be.AppendUint32(entries, uint32(len(it.value))), it.value...)
	case aResizing:
		entries = be.AppendUint32(entries, uint32(it.tableSize))
	default:
	}
	return entries
}

func itemsOf(entries []byte) iter.Seq[item] {
	return func(yield func(item) bool) {
		for r := wire.Big(entries); r.Len() > 0; {
			it := item{kind: itemKind(r.Uint8())}
			switch it.kind {
			case aField:
				it.name = r.Sized(wordSize)
				it.value = r.Sized(wordSize)
			case aResizing:
				it.tableSize = uint64(r.Uint32())
			default:
			}
			if !yield(it) {
				return
			}
		}
	}
}

// addEntries takes the fields of one block.
func (m *message) addEntries(s *app.Session, entries []byte) {
	if len(entries) == 0 {
		return
	}
	entries = m.Tx.Keep(entries)
	m.Tx.Add(entriesBuffer, m.Dir, entries)
	first := len(m.Fields)
	for it := range itemsOf(entries) {
		switch it.kind {
		case aField:
			m.addField(s, http.Field{Name: it.name, Value: it.value})
		case aResizing:
			m.addNumber(s, sizeUpdateNumber, it.tableSize)
		default:
		}
	}
	fresh := http.Message2{Fields: m.Fields[first:]}
	m.judgeHost(&fresh)
	status := fresh.Get(http.StatusField)
	isFinal := status != nil && !bytes.HasPrefix(status, []byte("1"))
	if m.Dir == app.ToServer || isFinal || m.hasHead { // a promise or an interim response waits for the rest
		m.showHead(s)
	}
}

func (m *message) addField(s *app.Session, f http.Field) {
	m.Fields = append(m.Fields, f)
	if len(m.Fields) > limit.MaxHeaders {
		m.overflow(s, tooManyHeaders)
		return
	}
	m.AddLine(s, f)
	if s.Wanted.Has(headerNameBuffer) {
		m.Tx.Add(headerNameBuffer, m.Dir, f.Name)
	}
}

func (m *message) judgeHost(fresh *http.Message2) {
	authority, host := fresh.Get(http.AuthorityField), fresh.Get("host")
	if bytes.IndexByte(authority, '@') >= 0 {
		m.raise(userInAuthority)
	}
	if authority != nil && host != nil && !bytes.EqualFold(authority, host) {
		m.raise(hostMismatch)
	}
}

// showHead lets rules see all the fields so far. Those that they have seen already must be paid for.
func (m *message) showHead(s *app.Session) {
	if !m.hasHead && m.Dir == app.ToClient {
		m.AddVersion()
	}
	m.hasHead = true
	if m.size == m.shownSize || !s.Spend(borrowedCost*limit.Work(m.shownSize)) {
		return
	}
	m.shownSize = m.size
	first := len(m.Tx.Fields)
	m.AddHead(s)
	if m.isCut {
		m.Tx.LoseRest(m.Dir)
		m.MarkBlocksCut(first)
	}
}
