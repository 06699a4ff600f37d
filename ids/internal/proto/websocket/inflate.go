package websocket

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

// historySize is how far back a message may refer into those before it.
const historySize = 32 << 10

// What the work costs. The decoder may run a whole history ahead of what is read, and each byte for rules is scanned.
const (
	startCost  = 4000
	inputCost  = 120
	outputCost = 2
	shownCost  = app.ScanCost
)

// messageEnd is the end of the empty block that a sender leaves out, and then a last block, so that the decoder stops.
const messageEnd = "\x00\x00\xff\xff" + "\x01\x00\x00\xff\xff"

// An inflater reads the compressed messages of one direction.
type inflater struct {
	history stream.Stream

	// isLost says that what came before the history is not known. Zeros stand for it, so that at least the bytes that a
	// message spells out are seen.
	isLost bool
}

// tools are reused, since each holds tens of kilobytes.
type tools struct {
	input      bytes.Buffer
	flate      io.ReadCloser
	dictionary [historySize]byte
	piece      [historySize]byte
}

var idleTools = sync.Pool{New: func() any { return &tools{flate: flate.NewReader(nil)} }}

func (in *inflater) lose(s *app.Session) {
	in.history.Release(s.Pool)
	in.isLost = true
}

func (in *inflater) remember(s *app.Session, piece []byte) {
	in.history.Add(s.Pool, in.history.End(), piece)
	in.history.Discard(s.Pool, in.history.End()-historySize)
}

// restart gives the decoder the history, and reports whether all of that is known.
func (in *inflater) restart(t *tools) (isKnown bool) {
	history := in.history.Bytes(in.history.Start(), in.history.End())
	isKnown = !in.isLost || len(history) == historySize
	if !isKnown {
		unknown := historySize - len(history)
		clear(t.dictionary[:unknown])
		copy(t.dictionary[unknown:], history)
		history = t.dictionary[:]
	}
	_ = t.flate.(flate.Resetter).Reset(&t.input, history) // it reads nothing, so it cannot fail
	return isKnown
}

// inflate returns a message as it was before compression, or else as it is.
func (in *inflater) inflate(s *app.Session, tx *app.Transaction, dir app.Direction, c content) content {
	if !s.Spend(startCost + inputCost*limit.Work(len(c.data))) {
		in.lose(s)
		return content{data: c.data, isCut: true}
	}
	t := idleTools.Get().(*tools)
	defer idleTools.Put(t)
	t.input.Reset()
	t.input.Write(c.data)
	if !c.isCut {
		t.input.WriteString(messageEnd)
	}
	isKnown := in.restart(t)
	if !isKnown {
		s.NoteUnparsed("websocket with a lost history")
	}
	plain, err := in.readAll(s, tx, t, len(c.data))
	switch {
	case errors.Is(err, errBomb):
		tx.Raise(bomb, dir)
	case err != nil && !errors.Is(err, app.ErrEnough) && !c.isCut:
		tx.Raise(inflatingFailed, dir)
	}
	if err != nil {
		in.lose(s)
	}
	if err != nil && len(plain.data) == 0 {
		plain.data = c.data
	}
	plain.isCut = plain.isCut || c.isCut || err != nil || !isKnown
	return plain
}

var errBomb = errors.New("the message unpacks to too much")

// readAll goes on beyond what rules get to see, since the next message may refer to the end of this one.
func (in *inflater) readAll(s *app.Session, tx *app.Transaction, t *tools, inputSize int) (plain content, err error) {
	most := s.Settings.Int(maxPayload)
	bombSize := max(int64(most), s.Settings.Of(maxRatio)*int64(inputSize))
	for total := int64(0); err == nil; {
		var size int
		size, err = t.flate.Read(t.piece[:])
		total += int64(size)
		shown := min(size, most-len(plain.data))
		if !s.Spend(outputCost*limit.Work(size) + shownCost*limit.Work(shown)) {
			return plain, app.ErrEnough
		}
		plain.data = tx.Grow(plain.data, t.piece[:shown])
		in.remember(s, t.piece[:size])
		if shown < size && !plain.isCut {
			plain.isCut = true
			s.Hits[limit.Decompression]++
		}
		if total > bombSize {
			return plain, errBomb
		}
		if errors.Is(err, io.EOF) && t.input.Len() > len(messageEnd)+1 { // blocks follow one that was marked as the last
			if !s.Spend(startCost) {
				return plain, app.ErrEnough
			}
			in.restart(t)
			err = nil
		}
	}
	if errors.Is(err, io.EOF) {
		return plain, nil
	}
	return plain, err
}
