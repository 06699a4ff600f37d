package ftp

import (
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is a command with its replies.
type record struct {
	Command          string   `json:"command,omitempty"`
	Argument         string   `json:"command_data,omitempty"`
	CommandTruncated *bool    `json:"command_truncated,omitempty"`
	Codes            []string `json:"completion_code,omitempty"`
	Replies          []string `json:"reply,omitempty"`
	Port             uint64   `json:"dynamic_port,omitempty"`
	Mode             string   `json:"mode,omitempty"`
	ReplyReceived    string   `json:"reply_received"`
	ReplyTruncated   bool     `json:"reply_truncated"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	r := &record{ReplyReceived: "no"}
	room := view.Settings().Int(lineLimit)
	text := func(data []byte, before int) string { return app.Text(data[:min(len(data), max(room-before, 0))]) }
	var name []byte
	codeBefore := 0 // bytes of the next reply's line
	for _, field := range view.Fields {
		switch field.Buffer {
		case commandBuffer:
			name = field.Data
			r.Command = text(name, 0)
		case argumentBuffer:
			r.Argument = text(field.Data, len(name)+len(" "))
			r.CommandTruncated = new(false)
		case codeBuffer:
			r.addCode(field.Data)
			codeBefore = codeSize + len(" ")
		case replyBuffer:
			r.Replies = append(r.Replies, text(field.Data, codeBefore))
			codeBefore = 0
		case &portNumber.Buffer:
			r.Port = app.NumberIn(field.Data)
		case &app.Raised.Buffer:
			r.addEvent(app.NumberIn(field.Data))
		}
	}
	switch v := verbOf(name); {
	case v.isActive():
		r.Mode = "active"
	case v.isPassive():
		r.Mode = "passive"
	}
	return r
}

func (r *record) addCode(code []byte) {
	r.Codes = append(r.Codes, string(code))
	if code[0] != '1' {
		r.ReplyReceived = "yes"
	}
}

func (r *record) addEvent(code uint64) {
	switch code {
	case commandTooLong.Code():
		r.CommandTruncated = new(true)
	case replyTooLong.Code():
		r.ReplyTruncated = true
	}
}

// Subject returns the command, with its argument unless that is a secret.
func (r *record) Subject(netip.Addr) string {
	if r.Argument == "" || r.Command == "PASS" || r.Command == "ACCT" {
		return r.Command
	}
	return r.Command + " " + r.Argument
}

// A dataRecord is a transfer.
type dataRecord struct {
	Name    string `json:"filename,omitempty"`
	Command string `json:"command"`
}

func newDataRecord(view *app.View, _ app.Direction) app.Record {
	v, _ := view.Fields.Number(transferNumber, app.ToServer)
	r := &dataRecord{Command: verbNames[v]}
	for _, field := range view.Fields {
		if field.Buffer == app.FileName {
			r.Name = app.Text(field.Data)
		}
	}
	return r
}

// Subject returns the file's name.
func (r *dataRecord) Subject(netip.Addr) string { return r.Name }
