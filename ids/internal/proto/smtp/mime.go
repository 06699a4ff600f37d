package smtp

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"iter"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// messageParts returns each part of a message that holds no others, decoded.
func messageParts(message []byte, hits *limit.Hits) iter.Seq2[string, io.Reader] {
	return func(yield func(string, io.Reader) bool) {
		partWalker{hits, yield}.message(bytes.NewReader(message), 0)
	}
}

// A partWalker's methods report whether to go on.
type partWalker struct {
	hits  *limit.Hits
	yield func(name string, body io.Reader) bool
}

func (w partWalker) message(r io.Reader, depth int) bool {
	m, err := mail.ReadMessage(r)
	if err != nil {
		return true
	}
	return w.entity(textproto.MIMEHeader(m.Header), m.Body, depth)
}

func (w partWalker) entity(header textproto.MIMEHeader, body io.Reader, depth int) bool {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // malformed values name nothing
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	name := cmp.Or(disposition["filename"], parameters["name"])
	switch {
	case depth > limit.MaxLayers:
		w.hits[limit.Layers]++
		return true
	case strings.HasPrefix(kind, "multipart/"):
		return w.parts(multipart.NewReader(body, parameters["boundary"]), depth+1)
	case kind == "message/rfc822" && name == "":
		return w.message(body, depth+1)
	}
	return w.yield(name, decoded(header, body))
}

func (w partWalker) parts(parts *multipart.Reader, depth int) bool {
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			return true
		}
		if !w.entity(part.Header, part, depth) {
			return false
		}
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
