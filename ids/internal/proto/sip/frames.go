package sip

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// The parts of a request or of a response, as frames.
type parts struct{ line, headers, body *app.Frame }

func partsOf(kind string) *parts {
	return &parts{&app.Frame{Name: kind + ".line"}, &app.Frame{Name: kind + ".headers"}, &app.Frame{Name: kind + ".body"}}
}

var (
	pduFrame      = &app.Frame{Name: "pdu"}
	requestParts  = partsOf("request")
	responseParts = partsOf("response")

	frames = []*app.Frame{
		pduFrame, requestParts.line, requestParts.headers, requestParts.body, responseParts.line, responseParts.headers, responseParts.body,
	}
)

// withoutEmptyLine drops the one that ends a block of headers, and leaves the last header its own line end.
func withoutEmptyLine(block []byte) []byte {
	headers := bytes.TrimSuffix(bytes.TrimSuffix(block, []byte("\n")), []byte("\r"))
	if len(headers) == 0 || headers[len(headers)-1] == '\n' {
		return headers
	}
	return block
}
