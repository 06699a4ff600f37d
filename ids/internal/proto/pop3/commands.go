package pop3

import (
	"bytes"
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// An outcome is what follows when a command succeeds.
type outcome uint8

const (
	nothing outcome = iota
	listing         // lines up to a lone dot
	mail            // likewise
	mailStart
	tls
)

// A syntax is that of a command.
type syntax struct {
	name        string
	least, most int     // arguments
	bare, given outcome // without any, and with some
}

var syntaxes = []syntax{
	{"USER", 1, 1, nothing, nothing},
	{"PASS", 1, math.MaxInt, nothing, nothing}, // a password may have spaces
	{"APOP", 2, 2, nothing, nothing},
	{"AUTH", 1, 2, listing, nothing},
	{"CAPA", 0, 0, listing, listing},
	{"STLS", 0, 0, tls, tls},
	{"STAT", 0, 0, nothing, nothing},
	{"LIST", 0, 1, listing, nothing},
	{"UIDL", 0, 1, listing, nothing},
	{"RETR", 1, 1, mail, mail},
	{"TOP", 2, 2, mailStart, mailStart},
	{"DELE", 1, 1, nothing, nothing},
	{"NOOP", 0, 0, nothing, nothing},
	{"RSET", 0, 0, nothing, nothing},
	{"QUIT", 0, 0, nothing, nothing},
	{"UTF8", 0, 0, nothing, nothing},
	{"LANG", 0, 1, listing, nothing},
}

// openingCommands are those that a conversation can start with.
var openingCommands = []string{"USER", "APOP", "AUTH", "CAPA"}

// syntaxOf returns nil for an unknown command.
func syntaxOf(name []byte) *syntax {
	for i := range syntaxes {
		if app.EqualFold(name, syntaxes[i].name) {
			return &syntaxes[i]
		}
	}
	return nil
}

// secretLine is what Suricata logs for an answer to a challenge.
var secretLine = []byte("<SASL DATA>")

// addCommand adds the buffers and events of a line.
func addCommand(tx *app.Transaction, line app.TextLine) outcome {
	text := bytes.TrimSpace(tx.Keep(line.Text))
	name := text
	if end := bytes.IndexAny(text, " \t"); end >= 0 {
		name = text[:end]
	}
	arguments := text[len(name):]
	tx.Add(commandBuffer, app.ToServer, name)
	tx.Add(argumentsBuffer, app.ToServer, arguments)
	if len(line.Raw) > maxCommand {
		tx.Raise(commandTooLong, app.ToServer)
	}
	known := syntaxOf(name)
	if known == nil {
		tx.Raise(unknownCommand, app.ToServer)
		return nothing
	}
	count := 0
	for range bytes.FieldsSeq(arguments) {
		count++
	}
	if count < known.least || count > known.most {
		tx.Raise(wrongArguments, app.ToServer)
	}
	if count == 0 {
		return known.bare
	}
	return known.given
}
