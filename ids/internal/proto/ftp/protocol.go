// Package ftp follows an FTP control connection far enough to know its data connections and its
// switch to TLS, and reads the file on a data connection.
package ftp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const (
	dataPort    = 20
	controlPort = 21
	pop3Port    = 110 // where clients also open with USER
)

// Protocol is that of a control connection. It has no transactions.
var Protocol = &app.Protocol{
	Name: "ftp",
	TCP: app.Transport{
		Probe:        probe,
		NewParser:    func() app.Parser { return &controlParser{} },
		RelatedPorts: []uint16{controlPort, dataPort},
	},
}

// DataProtocol is that of a data connection, which a control connection announces. Its file is a transaction.
var DataProtocol = &app.Protocol{Name: "ftp-data", TCP: app.Transport{Expected: true}, CarriesFiles: true}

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
