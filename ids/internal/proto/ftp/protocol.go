// Package ftp reads the commands and replies of an FTP control connection (RFC 959 and 2428) up to its switch
// to TLS (RFC 4217), and the file on each data connection that it announces.
package ftp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

const (
	dataPort    = 20
	controlPort = 21
	pop3Port    = 110 // where clients also open with USER
)

// Protocol is that of a control connection. A command with its replies is a transaction, and so is a reply to none.
var Protocol = &app.Protocol{
	Name: "ftp",
	TCP: app.Transport{
		Probe:        probe,
		NewParser:    func() app.Parser { return &controlParser{} },
		RelatedPorts: []uint16{controlPort, dataPort},
	},
	Buffers:  []*app.Buffer{commandBuffer, argumentBuffer, codeBuffer, replyBuffer, bounceBuffer},
	Numbers:  []*app.Number{portNumber, modeNumber, answeredNumber},
	Keywords: []app.Keyword{app.ChoiceOf(modeNumber), app.ChoiceOf(answeredNumber), bounceKeyword},
	Events:   []*app.Event{commandTooLong, replyTooLong, tooManyCommands, fileBeforePort, fileWithoutName, tooManyPreliminaries},
	Settings: []*setting.Setting{lineLimit},
	Record:   newRecord,
}

// DataProtocol is that of a data connection, which is one transaction.
var DataProtocol = &app.Protocol{
	Name:         "ftp-data",
	LogsAs:       "ftp_data",
	TCP:          app.Transport{Expected: true},
	CarriesFiles: true,
	Numbers:      []*app.Number{transferNumber},
	Keywords:     []app.Keyword{app.ChoiceOf(transferNumber)},
	Record:       newDataRecord,
}

var (
	commandBuffer  = &app.Buffer{Name: "ftp.command", Ways: app.Requests, Common: true}
	argumentBuffer = &app.Buffer{Name: "ftp.command_data", Ways: app.Requests}
	codeBuffer     = &app.Buffer{Name: "ftp.completion_code", Ways: app.Replies, Repeats: true, Listed: true, Common: true}
	replyBuffer    = &app.Buffer{Name: "ftp.reply", Ways: app.Replies, Repeats: true, Listed: true}
)

// The modes.
const (
	passiveMode = iota
	activeMode
)

var (
	portNumber = &app.Number{Buffer: app.Buffer{Name: "ftp.dynamic_port", Ways: app.BothWays}, Bits: 16}
	modeNumber = &app.Number{
		Buffer: app.Buffer{Name: "ftp.mode", Ways: app.BothWays, Hidden: true},
		Bits:   8,
		Names:  map[string]uint64{"passive": passiveMode, "active": activeMode},
	}
	answeredNumber = &app.Number{Buffer: app.Buffer{Name: "ftp.reply_received", Ways: app.Replies, Hidden: true}, Bits: 8, Names: app.YesOrNo}
	transferNumber = &app.Number{Buffer: app.Buffer{Name: "ftpdata_command", Ways: app.BothWays, Hidden: true}, Bits: 8, Names: transferNames()}
)

var (
	commandTooLong       = &app.Event{Name: "request_command_too_long"}
	replyTooLong         = &app.Event{Name: "response_command_too_long"}
	tooManyCommands      = &app.Event{Name: "too_many_transactions"}
	fileBeforePort       = &app.Event{Name: "file_before_port"}
	fileWithoutName      = &app.Event{Name: "file_without_name"}
	tooManyPreliminaries = &app.Event{Name: "too_many_preliminary_responses"}
)

// Past these, Suricata raises its events.
const (
	maxUnanswered    = 1024
	maxPreliminaries = 16
)

// lineLimit is the size at which a line is too long, and is cut in the log. Rules see more.
var lineLimit = &setting.Setting{Key: "app-layer.protocols.ftp.max-line-length", Unit: setting.Bytes, Stock: 4096, Least: 16, Most: limit.MaxMessage}

func probe(data []byte, ports app.Ports) app.Verdict {
	greeting := "220 (" // mail servers also say 220
	if ports.Server == controlPort {
		greeting = "220"
	}
	switch {
	case ports.Server == pop3Port:
		return app.NotThis
	case bytes.HasPrefix(data, []byte(greeting)):
		return app.IsReply
	}
	return app.Opens(data, app.IsRequest, "USER ", "PASS ", "PORT ", "FEAT", "AUTH TLS")
}
