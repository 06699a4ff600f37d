package http

import (
	"bytes"
	"mime"
	"mime/multipart"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A body gathers a message's body. It is published once, when it ends or reaches limit.MaxBody, so
// what rules see does not depend on how it was cut into packets or chunks.
type body struct {
	app.File
	encodings, contentType, disposition []byte
	published                           bool
	download                            download
}

func newBody(list headers) body {
	return body{encodings: list.get("content-encoding"), contentType: list.get("content-type"), disposition: list.get("content-disposition")}
}

// write is the one way in for the bytes of a body, with the chunking already taken off.
func (b *body) write(s *app.Session, m *side, piece []byte) {
	if s.Wish != nil {
		b.download.write(s, m, piece)
	}
	b.Write(s, m.tx, piece)
	if m.dir == app.ToClient {
		m.tx.BodySize = b.Size
	}
	if b.Full() {
		b.publish(s, m)
	}
}

func (b *body) publish(s *app.Session, m *side) {
	if b.published || len(b.Data) == 0 {
		return
	}
	b.published = true
	data := decode(s, m.tx, b.Data, b.encodings)
	if m.dir == app.ToServer {
		m.tx.Add(app.HTTPRequestBody, m.dir, data)
		if boundary := b.boundary(m); boundary != "" {
			addUploads(s, m.tx, data, boundary)
			return
		}
	}
	m.tx.Add(app.FileData, m.dir, data)
	if s.Wanted.Has(app.FileName) {
		m.tx.Add(app.FileName, m.dir, b.name(m.tx))
	}
}

// boundary returns what separates the parts of a form, if the body is one.
func (b *body) boundary(m *side) string {
	if m.dir != app.ToServer || !app.HasPrefixFold(b.contentType, "multipart/") {
		return ""
	}
	return parameter(b.contentType, "boundary")
}

func (b *body) name(tx *app.Transaction) []byte {
	if name := parameter(b.disposition, "filename"); name != "" {
		return tx.Keep([]byte(name))
	}
	path, _, _ := bytes.Cut(tx.Fields.Get(app.HTTPURI, app.ToServer), []byte("?"))
	return path
}

func parameter(value []byte, name string) string {
	_, parameters, _ := mime.ParseMediaType(string(value)) // a malformed value has none
	return parameters[name]
}

// addUploads adds the files of a form.
func addUploads(s *app.Session, tx *app.Transaction, form []byte, boundary string) {
	parts := multipart.NewReader(bytes.NewReader(form), boundary)
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			return
		}
		if name := parameter([]byte(part.Header.Get("Content-Disposition")), "filename"); name != "" {
			tx.Add(app.FileName, app.ToServer, tx.Keep([]byte(name)))
			tx.Add(app.FileData, app.ToServer, s.KeepAll(tx, part, limit.Body))
		}
	}
}
