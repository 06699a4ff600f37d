package pop3

import (
	"bytes"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is a command with its reply. Either may be missing.
type record struct {
	Request  *request  `json:"request,omitempty"`
	Response *response `json:"response,omitempty"`
}

type request struct {
	Command   string   `json:"command"`
	Arguments []string `json:"args"`
}

type response struct {
	Success bool     `json:"success"`
	Status  string   `json:"status"`
	Text    string   `json:"header"`
	Lines   []string `json:"data"` // none of a whole mail
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	r := new(record)
	if name := view.Fields.Get(commandBuffer, app.ToServer); name != nil {
		r.Request = &request{app.Text(name), []string{}}
		for argument := range bytes.FieldsSeq(view.Fields.Get(argumentsBuffer, app.ToServer)) {
			r.Request.Arguments = append(r.Request.Arguments, app.Text(argument))
		}
	}
	if status := view.Fields.Get(statusBuffer, app.ToClient); status != nil {
		r.Response = newResponse(status, view.Fields.Get(linesBuffer, app.ToClient))
	}
	return r
}

func newResponse(status, lines []byte) *response {
	mark, text := splitStatus(status)
	r := &response{Success: mark != failure, Status: "OK", Text: app.Text(text), Lines: []string{}}
	if !r.Success {
		r.Status = "ERR"
	}
	for line := range bytes.Lines(lines) {
		r.Lines = append(r.Lines, app.Text(bytes.TrimRight(line, "\r\n")))
	}
	return r
}

// Subject returns the command.
func (r *record) Subject(netip.Addr) string {
	if r.Request == nil {
		return ""
	}
	return r.Request.Command
}
