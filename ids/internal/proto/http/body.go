package http

import (
	"bytes"
	"iter"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/coding"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
)

// openBody starts the file that the message's body is, or the form that holds its files.
func (m *side) openBody(s *app.Session, list headers, info app.FileInfo) {
	codings, isPlain := parseCodings(list.get("content-encoding"))
	if !isPlain {
		m.note(oddContentEncoding)
		m.inDoubt = true
	}
	if first := slices.Index(codings, coding.LZMA); first >= 0 {
		m.noteIf(slices.Contains(codings[first+1:], coding.LZMA), tooManyLZMALayers[m.dir])
	}
	if list != nil {
		m.wrapping.codings = codings
	}
	m.wrapping.inDoubt = m.inDoubt
	m.keepsFraming = m.inDoubt
	info.Decode = m.wrapping.decoder()
	info.Limit = bodyLimits[m.dir]
	m.nameBody(&info, list.get("content-disposition"))
	if m.dir == app.ToServer {
		info.Also = requestBodyBuffer
		info.Split = formSplitter(list.get("content-type"))
	} else if contentRange := list.get("content-range"); contentRange != nil {
		m.noteIf(!setRange(&info, contentRange), invalidRange)
		m.joinRange(&info)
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
	m.count(int64(len(piece)))
}

// count adds to the size of a response's body on the wire.
func (m *side) count(size int64) {
	if m.dir == app.ToClient {
		m.tx.BodySize += size
	}
}

// keepFraming takes bytes that are no part of the body unless its headers are read another way.
func (m *side) keepFraming(s *app.Session, framing []byte) {
	if m.keepsFraming {
		m.body.Write(s, framing)
	}
}

// bodyNames returns each name that a receiver might give a body, the likeliest first.
func bodyNames(tx *app.Transaction, dir app.Direction, disposition []byte) (names [][]byte) {
	if len(disposition) > 0 {
		for _, given := range mimeparts.Parameter(string(disposition), "filename") {
			names = append(names, tx.Keep([]byte(given)))
		}
	}
	if len(names) == 0 || dir == app.ToServer {
		names = slices.Insert(names, 0, pathName(tx))
	}
	return names
}

func pathName(tx *app.Transaction) []byte {
	path, _ := pathOf(tx.Fields.Get(uriBuffer, app.ToServer))
	return path
}

// nameBody clips a name that is too long for the log. Rules still see all of it.
func (m *side) nameBody(info *app.FileInfo, disposition []byte) {
	const longestName = 4096
	if disposition == nil {
		info.Name = pathName(m.tx)
	} else {
		names := bodyNames(m.tx, m.dir, disposition)
		info.Name, info.OtherNames = names[0], names[1:]
	}
	if len(info.Name) > longestName {
		m.note(fileNameTooLong)
		info.OtherNames = append(info.OtherNames, info.Name)
		info.Name = info.Name[:longestName]
	}
}

// formSplitter returns nil unless the content type is that of a form in parts.
func formSplitter(contentType []byte) app.Splitter {
	if !contains(contentType, "multipart/") || !contains(contentType, "boundary") {
		return nil
	}
	split := mimeparts.Form(string(contentType), formEvents)
	return func(u *app.Unpacking, form []byte) iter.Seq[app.Entry] {
		if hasFileWithoutData(form) {
			u.Raise(fileWithoutData)
		}
		return split(u, form)
	}
}

// hasFileWithoutData reports whether a boundary follows the headers of a named part at once. Even an empty file has a
// line end between them.
func hasFileWithoutData(form []byte) bool {
	firstLine, _, _ := bytes.Cut(form, []byte(crlf))
	if !bytes.HasPrefix(firstLine, []byte("--")) {
		return false
	}
	for {
		part, rest, hasBoundary := bytes.Cut(form, firstLine)
		if !hasBoundary {
			return false
		}
		head, data, hasHead := bytes.Cut(part, []byte(crlf+crlf))
		if hasHead && len(data) == 0 && contains(head, "filename=") {
			return true
		}
		form = rest
	}
}
