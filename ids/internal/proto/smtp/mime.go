package smtp

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

type unpacker struct {
	session *app.Session
	tx      *app.Transaction
}

// addAttachments adds each named part of a message, decoded, as a file.
func addAttachments(s *app.Session, tx *app.Transaction, message []byte) {
	unpacker{s, tx}.message(bytes.NewReader(message), 0)
}

func (u unpacker) message(r io.Reader, depth int) {
	if m, err := mail.ReadMessage(r); err == nil {
		u.entity(textproto.MIMEHeader(m.Header), m.Body, depth)
	}
}

func (u unpacker) entity(header textproto.MIMEHeader, body io.Reader, depth int) {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // malformed values name nothing
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	switch name := cmp.Or(disposition["filename"], parameters["name"]); {
	case depth > limit.MaxLayers:
		u.session.Hits[limit.Layers]++
	case strings.HasPrefix(kind, "multipart/"):
		parts := multipart.NewReader(body, parameters["boundary"])
		for part, err := parts.NextRawPart(); err == nil; part, err = parts.NextRawPart() {
			u.entity(part.Header, part, depth+1)
		}
	case name != "":
		u.tx.Add(app.FileName, app.ToServer, u.tx.Keep([]byte(name)))
		u.tx.Add(app.FileData, app.ToServer, u.session.KeepAll(u.tx, decoded(header, body), limit.Body))
	case kind == "message/rfc822":
		u.message(body, depth+1)
	}
}

func decoded(header textproto.MIMEHeader, body io.Reader) io.Reader {
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		return base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		return quotedprintable.NewReader(body)
	}
	return body
}
