package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
)

// openBody starts the file that the message's body is, or the form that holds its files.
func (m *side) openBody(s *app.Session, list headers, info app.FileInfo) {
	codings, isPlain := parseCodings(list.get("content-encoding"))
	if !isPlain {
		m.tx.Raise(oddContentEncoding, m.dir)
		m.inDoubt = true
	}
	if list != nil {
		m.wrapping.codings = codings
	}
	m.wrapping.inDoubt = m.inDoubt
	m.keepsFraming = m.inDoubt
	info.Decode = m.wrapping.decoder()
	info.Limit = bodyLimits[m.dir]
	info.Name, info.OtherNames = bodyNames(m.tx, list.get("content-disposition"))
	if m.dir == app.ToServer {
		info.Also = requestBodyBuffer
		info.Split = formSplitter(list.get("content-type"))
	}
	s.OpenFile(&m.body, m.tx, m.dir, info)
}

// doubtBody is for when a body proves other than its headers said. From here on it gets the bytes as they are.
func (m *side) doubtBody(why eventPair) {
	m.raise(why)
	if !m.wrapping.inDoubt {
		m.wrapping.inDoubt = true
		if m.chunked {
			m.wrapping.chunksFrom = int(m.body.Received())
		}
		m.body.Recode(m.wrapping.decoder())
	}
}

// writeBody takes the bytes of a body, with the chunking already taken off.
func (m *side) writeBody(s *app.Session, piece []byte) {
	m.body.Write(s, piece)
	if m.dir == app.ToClient {
		m.tx.BodySize += int64(len(piece))
	}
}

// keepFraming takes bytes that are no part of the body unless its headers are read another way.
func (m *side) keepFraming(s *app.Session, framing []byte) {
	if m.keepsFraming {
		m.body.Write(s, framing)
	}
}

func bodyNames(tx *app.Transaction, disposition []byte) (name []byte, others [][]byte) {
	if len(disposition) > 0 {
		for _, given := range mimeparts.Parameter(string(disposition), "filename") {
			others = append(others, tx.Keep([]byte(given)))
		}
	}
	if len(others) > 0 {
		return others[0], others[1:]
	}
	path, _, _ := bytes.Cut(tx.Fields.Get(uriBuffer, app.ToServer), []byte("?"))
	return path, nil
}

// formSplitter returns nil unless the content type is that of a form in parts.
func formSplitter(contentType []byte) app.Splitter {
	if !contains(contentType, "multipart/") || !contains(contentType, "boundary") {
		return nil
	}
	return mimeparts.Form(string(contentType), formEvents)
}
