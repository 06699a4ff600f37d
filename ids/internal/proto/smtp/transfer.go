package smtp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
)

// A transfer is the mail of the transaction in hand, on its way after DATA or in the chunks of BDAT.
type transfer struct {
	mail app.File

	isOpen       bool // lines belong to the mail, up to a lone dot
	afterCRLF    bool // the last line had the proper end
	mayHaveEnded bool // at a dot with other line ends, on which servers differ

	chunk         int64 // bytes left of one
	isLastChunk   bool
	chunkAnswered bool // before its end
}

// offer notes that the transaction has a mail.
func (p *parser) offer() {
	if !p.hasMail {
		p.hasMail = true
		p.tx.Add(mailBuffer, app.ToServer, []byte{})
		p.tx.Reach(app.ToServer, inData)
	}
}

// open takes the lines from an offset in the data of Parse for a mail. It does not wait for the server, as a client need not.
func (p *parser) open(s *app.Session, at int) {
	p.offer()
	p.dropMail(s)
	p.isOpen = true
	p.afterCRLF = true
	s.OpenFrame(dataFrame, app.ToServer, at, app.UntilClosed)
}

func (p *parser) readMail(s *app.Session, data []byte) (used int) {
	for p.isOpen && !s.Boundary[app.ToServer] {
		line := p.lines[app.ToServer].Cut(data[used:])
		if len(line.Raw) == 0 {
			break
		}
		used += len(line.Raw)
		p.readMailLine(s, line, used)
	}
	return used
}

// readMailLine takes one that ends at an offset in the data of Parse.
func (p *parser) readMailLine(s *app.Session, line app.TextLine, end int) {
	isDot := line.Starts && string(line.Text) == "."
	switch {
	case isDot && line.HasCRLF() && p.afterCRLF:
		p.checkTurn(s)
		p.endMail(s, end)
		return
	case p.mayHaveEnded && app.Opens(line.Text, app.IsRequest, "MAIL FROM", "RSET", "QUIT") == app.IsRequest:
		p.endMail(s, end-len(line.Raw))
		p.readLine(s, app.ToServer, line, end)
		return
	case isDot:
		p.note(oddEndOfData, app.ToServer)
	}
	p.writeLine(s, line)
	p.mayHaveEnded = isDot
	p.afterCRLF = line.HasCRLF()
}

func (p *parser) writeLine(s *app.Session, line app.TextLine) {
	if len(line.Text) > maxMailLine {
		p.note(longMailLine, app.ToServer)
	}
	if line.Starts {
		line.Raw = bytes.TrimPrefix(line.Raw, []byte("."))
	}
	p.write(s, line.Raw)
}

var splitMail = mimeparts.ObservedMessage(mimeEvents, newDescriber)

func (p *parser) write(s *app.Session, piece []byte) {
	if !p.mail.IsOpen() {
		s.OpenFile(&p.mail, p.tx, app.ToServer, app.FileInfo{Split: splitMail, Limit: attachmentLimit, Window: mimeparts.Window(s.Settings)})
	}
	p.mail.Write(s, piece)
}

// dropMail ends one that will not be delivered. Rules see it, and it is not the start of the next.
func (p *parser) dropMail(s *app.Session) {
	p.mail.CutShort()
	p.mail.Close(s)
}

// endMail ends it before an offset in the data of Parse.
func (p *parser) endMail(s *app.Session, at int) {
	s.CloseFrame(dataFrame, app.ToServer, at)
	p.await(s, otherRequest, p.conclude(s))
}

func (p *parser) startChunk(s *app.Session, size int64, isLast bool, at int) {
	p.offer()
	p.chunk = size
	p.isLastChunk = isLast
	p.chunkAnswered = false
	s.OpenFrame(dataFrame, app.ToServer, at, int(size))
	p.advanceChunk(s, 0)
}

func (p *parser) readChunk(s *app.Session, data []byte) int {
	piece := data[:min(p.chunk, int64(len(data)))]
	p.write(s, piece)
	p.advanceChunk(s, int64(len(piece)))
	return len(piece)
}

func (p *parser) advanceChunk(s *app.Session, size int64) {
	p.chunk -= size
	switch {
	case p.chunk > 0:
	case p.isLastChunk && p.chunkAnswered:
		s.Finish(p.conclude(s), app.ToClient)
	case p.isLastChunk:
		p.await(s, otherRequest, p.conclude(s))
	case !p.chunkAnswered:
		p.await(s, chunkRequest, nil)
	}
}

// skip passes over bytes that are lost after an unfinished line.
func (p *parser) skip(s *app.Session, line app.TextLine, size int64) {
	switch {
	case p.isOpen:
		p.writeLine(s, line)
		p.mail.Gap(size)
		p.afterCRLF = true // for all that is known
	case p.chunk > 0:
		size = min(size, p.chunk)
		p.write(s, nil)
		p.mail.Gap(size)
		p.advanceChunk(s, size)
	}
}
