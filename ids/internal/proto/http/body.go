package http

import (
	"bytes"
	"io"
	"iter"
	"mime"
	"mime/multipart"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// openBody starts the file that the message's body is, or the form that holds its files.
func (m *side) openBody(s *app.Session, list headers, size int64) {
	info := app.FileInfo{
		Name:   bodyName(m.tx, list.get("content-disposition")),
		Size:   size,
		Decode: decoderFor(list.get("content-encoding")),
	}
	if m.dir == app.ToServer {
		info.Also = requestBodyBuffer
		info.Split = formSplitter(list.get("content-type"))
	}
	s.OpenFile(&m.body, m.tx, m.dir, info)
}

// writeBody takes the bytes of a body, with the chunking already taken off.
func (m *side) writeBody(s *app.Session, piece []byte) {
	m.body.Write(s, piece)
	if m.dir == app.ToClient {
		m.tx.BodySize = m.body.Received()
	}
}

func bodyName(tx *app.Transaction, disposition []byte) []byte {
	if name := parameter(string(disposition), "filename"); name != "" {
		return tx.Keep([]byte(name))
	}
	path, _, _ := bytes.Cut(tx.Fields.Get(uriBuffer, app.ToServer), []byte("?"))
	return path
}

func parameter(value, name string) string {
	if value == "" { // as in most messages
		return ""
	}
	_, parameters, _ := mime.ParseMediaType(value) // a malformed value has none
	return parameters[name]
}

// formSplitter returns nil unless the content type is that of a form in parts.
func formSplitter(contentType []byte) app.Splitter {
	if !app.HasPrefixFold(contentType, "multipart/") {
		return nil
	}
	boundary := parameter(string(contentType), "boundary")
	if boundary == "" {
		return nil
	}
	return func(form []byte, _ *limit.Hits) iter.Seq2[string, io.Reader] { return formParts(form, boundary) }
}

func formParts(form []byte, boundary string) iter.Seq2[string, io.Reader] {
	return func(yield func(string, io.Reader) bool) {
		parts := multipart.NewReader(bytes.NewReader(form), boundary)
		for {
			part, err := parts.NextRawPart()
			if err != nil || !yield(parameter(part.Header.Get("Content-Disposition"), "filename"), part) {
				return
			}
		}
	}
}
