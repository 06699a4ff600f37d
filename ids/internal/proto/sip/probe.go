package sip

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const port = 5060

// longestProbedLine bounds the search for the end of the first line.
const longestProbedLine = 4096

// ownMethods are those that no web server has. OPTIONS and UPDATE are HTTP's too.
var ownMethods = []string{
	"INVITE ", "ACK ", "BYE ", "CANCEL ", "REGISTER ", "PRACK ", "SUBSCRIBE ", "NOTIFY ", "PUBLISH ", "INFO ", "REFER ", "MESSAGE ",
}

var schemes = []string{"sip:", "sips:", "tel:", "urn:", "pres:", "im:"}

// probeStream asks for a whole start line, since HTTP's differs only in its last word.
func probeStream(data []byte, ports app.Ports) app.Verdict {
	start := withoutKeepAlive(data[:min(len(data), longestProbedLine)])
	line, _, isWhole := bytes.Cut(start, []byte("\n"))
	switch {
	case len(start) == 0 && !ports.Has(port):
		return app.NotThis
	case isWhole:
		return verdictOn(line)
	case len(data) >= longestProbedLine && opensOwnRequest(start):
		return app.IsRequest
	case len(data) < longestProbedLine && mayStartMessage(start):
		return app.NeedsMore
	}
	return app.NotThis
}

func probeDatagram(data []byte, ports app.Ports) app.Verdict {
	start := withoutKeepAlive(data)
	switch {
	case len(start) == 0 && ports.Has(port):
		return app.NeedsMore
	case opensOwnRequest(start):
		return app.IsRequest
	}
	line, _, _ := bytes.Cut(start, []byte("\n"))
	return verdictOn(line)
}

func verdictOn(line []byte) app.Verdict {
	start, ok := splitStartLine(line)
	switch {
	case !ok:
		return app.NotThis
	case start.isResponse():
		return app.IsReply
	}
	return app.IsRequest
}

func opensOwnRequest(data []byte) bool {
	_, uri := cutWord(data)
	return app.Opens(data, app.IsRequest, ownMethods...) == app.IsRequest && app.Opens(uri, app.IsRequest, schemes...) == app.IsRequest
}

// mayStartMessage reports whether the unfinished line could become a start line. A word alone cannot tell,
// and must not hold up the protocols that are probed later, unless it is a method that they share.
func mayStartMessage(line []byte) bool {
	if app.Opens(line, app.IsReply, versionPrefix) != app.NotThis {
		return true
	}
	method, uri := cutWord(line)
	if len(uri) > 0 {
		return isToken(method) && app.Opens(uri, app.IsRequest, schemes...) != app.NotThis
	}
	return app.Opens(line, app.IsRequest, allMethods...) != app.NotThis
}

var allMethods = slices.Concat(ownMethods, []string{"OPTIONS ", "UPDATE "})
