package ftp

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A verb is a command that bears on a data connection or on TLS.
type verb uint8

const (
	noCommand verb = iota // a reply came unasked, or too late
	otherCommand
	auth
	port
	extendedPort
	passive
	extendedPassive

	// The rest use a data connection.
	retrieve
	store
	appendTo
	storeUnique
	list
	listNames
	listFacts
)

var verbNames = [...]string{
	auth: "AUTH", port: "PORT", extendedPort: "EPRT", passive: "PASV", extendedPassive: "EPSV", retrieve: "RETR",
	store: "STOR", appendTo: "APPE", storeUnique: "STOU", list: "LIST", listNames: "NLST", listFacts: "MLSD",
}

// verbOf takes a name in capitals.
func verbOf(name []byte) verb {
	at := slices.IndexFunc(verbNames[auth:], func(known string) bool { return known == string(name) })
	if at < 0 {
		return otherCommand
	}
	return auth + verb(at)
}

func (v verb) isActive() bool    { return v == port || v == extendedPort }
func (v verb) isPassive() bool   { return v == passive || v == extendedPassive }
func (v verb) isTransfer() bool  { return v >= retrieve }
func (v verb) isUpload() bool    { return v >= store && v <= storeUnique }
func (v verb) carriesFile() bool { return v >= retrieve && v <= storeUnique }

func transferNames() map[string]uint64 {
	names := map[string]uint64{}
	for v := retrieve; v <= listFacts; v++ {
		names[strings.ToLower(verbNames[v])] = uint64(v)
	}
	return names
}

const blanks = " \t\r"

// splitCommand passes over the Telnet signals that come before ABOR, and that servers ignore anywhere.
func splitCommand(line []byte) (name, argument []byte) {
	const firstSignal = 0xf0
	for len(line) > 0 && (line[0] >= firstSignal || line[0] <= ' ') {
		line = line[1:]
	}
	line = bytes.TrimRight(line, blanks)
	end := bytes.IndexAny(line, blanks)
	if end < 0 {
		return line, nil
	}
	return line[:end], line[end+1:]
}

func keepInCapitals(tx *app.Transaction, name []byte) []byte {
	name = tx.Keep(name)
	for i, b := range name {
		if b >= 'a' && b <= 'z' {
			name[i] = b - 'a' + 'A'
		}
	}
	return name
}
