package smtp

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const blanks = " \t\r"

// maxHelo is how much of a client's name goes into its later transactions. No host's name is longer.
const maxHelo = 255

func cutWord(text []byte) (word, rest []byte) {
	text = bytes.TrimLeft(text, blanks)
	end := bytes.IndexAny(text, blanks)
	if end < 0 {
		return text, nil
	}
	return text[:end], text[end:]
}

// readCommand takes a line that ends at an offset in the data of Parse.
func (p *parser) readCommand(s *app.Session, line app.TextLine, end int) {
	verb, argument := cutWord(line.Text)
	is := func(name string) bool { return app.EqualFold(verb, name) }
	endsTransaction := is("RSET") || is("QUIT")
	if !endsTransaction || s.NextID == 0 {
		p.begin(s)
	}
	if !p.greeted && p.tx != nil {
		p.note(noGreeting, app.ToClient)
	}
	p.judgeSize(s, app.ToServer, line)
	p.checkTurn(s)
	kind := otherRequest
	switch {
	case is("EHLO") || is("HELO"):
		endsTransaction = p.hasSender || p.hasMail || p.recipients > 0
		p.readHelo(argument)
	case is("MAIL"):
		p.readSender(argument)
	case is("RCPT"):
		p.readRecipient(s, argument)
	case is("STARTTLS"):
		kind = tlsRequest
	case is("DATA"):
		kind = dataRequest
		p.readData(s, end)
	case is("BDAT"):
		size, isLast, ok := splitChunkCommand(argument)
		if ok {
			p.startChunk(s, size, isLast, end)
			return
		}
		p.note(invalidChunk, app.ToServer)
	}
	var ended *app.Transaction
	if endsTransaction {
		p.dropMail(s)
		ended = p.conclude(s)
	}
	p.await(s, kind, ended)
}

// readHelo keeps the first name for all transactions, as Suricata does.
func (p *parser) readHelo(argument []byte) {
	name, _ := cutWord(argument)
	if p.helo == nil {
		p.helo = append([]byte{}, name[:min(len(name), maxHelo)]...)
	} else {
		p.note(saidTwice, app.ToServer)
	}
	p.addCorrection(heloBuffer, name)
}

// addCorrection adds a value that should come once. Beyond the bound, saidTwice has been raised long since.
func (p *parser) addCorrection(buffer *app.Buffer, value []byte) {
	if len(p.tx.Fields) < maxRecipients+limit.MaxHeaders {
		p.tx.AddCopy(buffer, app.ToServer, value)
	}
}

// pathIn returns the word after "FROM:" or "TO:", which has its angle brackets.
func pathIn(argument []byte, label string) (path []byte, ok bool) {
	argument = bytes.TrimLeft(argument, blanks)
	if !app.HasPrefixFold(argument, label) {
		return nil, false
	}
	path, _ = cutWord(bytes.TrimPrefix(bytes.TrimLeft(argument[len(label):], blanks), []byte(":")))
	return path, true
}

func (p *parser) readSender(argument []byte) {
	path, ok := pathIn(argument, "FROM")
	if !ok {
		return
	}
	if p.hasSender {
		p.note(saidTwice, app.ToServer)
	}
	p.hasSender = true
	p.addCorrection(senderBuffer, path)
}

func (p *parser) readRecipient(s *app.Session, argument []byte) {
	path, ok := pathIn(argument, "TO")
	if !ok {
		return
	}
	wasFull := p.recipients > maxRecipients || p.recipientSize > recipientRoom
	p.recipients++
	p.recipientSize += recipientCost + len(path)
	switch {
	case wasFull:
		s.Hits[limit.Message]++
	case p.recipients > maxRecipients:
		s.Hits[limit.Message]++
		p.note(tooManyRecipients, app.ToServer)
	case p.recipientSize > recipientRoom:
		s.Hits[limit.Message]++
		p.note(recipientsTooLong, app.ToServer)
	default:
		p.tx.AddCopy(recipientBuffer, app.ToServer, path)
	}
}

func (p *parser) readData(s *app.Session, end int) {
	if p.hasMail {
		p.note(dataTwice, app.ToServer)
	}
	p.open(s, end)
}

func splitChunkCommand(argument []byte) (size int64, isLast, ok bool) {
	digits, rest := cutWord(argument)
	mark := bytes.Trim(rest, blanks)
	isLast = app.EqualFold(mark, "LAST")
	parsed, err := strconv.ParseUint(string(digits), 10, 32)
	return int64(parsed), isLast, err == nil && (isLast || len(mark) == 0)
}
