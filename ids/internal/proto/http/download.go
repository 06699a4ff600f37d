package http

import (
	"bytes"
	"io"
	"mime/multipart"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A download gathers all of a body, as it is on the wire, for as long as it may be a wanted file.
type download struct {
	data     []byte
	judged   bool
	unwanted bool
	holed    bool
	partial  bool // it is a range, and not the whole file
	fate     app.Fate
}

const statusPartial = 206

func (d *download) write(s *app.Session, m *side, piece []byte) {
	if d.unwanted || d.fate != app.Whole {
		return
	}
	d.data = append(d.data, piece...)
	held := s.Wish.Held.Add(int64(len(piece)))

	const encodedHead = 4096 // leaves room for a decoder's header and first tables
	if !d.judged && (len(d.data) >= encodedHead || len(d.data) >= app.HeadSize && m.body.encodings == nil) {
		d.judge(s, m)
	}
	switch {
	case len(d.data) > s.Wish.MaxSize+encodedHead:
		d.drop(s, app.TooLarge)
	case held > limit.MaxFileMemory && d.judged:
		d.drop(s, app.NoRoom)
	}
}

// judge asks whether the file is wanted. A form is always, until its parts are known.
func (d *download) judge(s *app.Session, m *side) {
	const innerHead = 64 << 10
	head := peel(d.data, m.body.encodings, new(limit.Hits), func(r io.Reader) []byte {
		plain, _ := io.ReadAll(io.LimitReader(r, innerHead)) // it is cut short, so it ends in an error
		return plain
	})
	if d.judged = true; m.body.boundary(m) == "" && !s.Wish.Wants(head[:min(len(head), app.HeadSize)]) {
		d.drop(s, app.Whole)
		d.unwanted = true
	}
}

func (d *download) drop(s *app.Session, fate app.Fate) {
	s.Wish.Held.Add(-int64(len(d.data)))
	d.data, d.fate = nil, fate
}

func (d *download) finish(s *app.Session, m *side) {
	if !d.judged && len(d.data) > 0 {
		d.judge(s, m)
	}
	if !d.judged || d.unwanted {
		return
	}
	data, fate := d.data, d.fate
	cutShort := m.remaining > 0 || m.state == atChunkSize
	if d.drop(s, fate); fate == app.Whole && (d.holed || d.partial || cutShort) {
		fate = app.Incomplete
	}
	if boundary := m.body.boundary(m); boundary != "" && data != nil {
		m.tx.Downloads[m.dir] = uploads(s.Wish, data, boundary, d.holed)
		return
	}
	file := app.Download{Fate: fate, Name: string(m.body.name(m.tx)), Size: len(data)}
	if fate == app.Whole {
		encodings, maxSize := bytes.Clone(m.body.encodings), s.Wish.MaxSize
		file.Open = func() ([]byte, app.Fate) { return expand(data, encodings, maxSize) }
	}
	m.tx.Downloads[m.dir] = []app.Download{file}
}

func expand(data, encodings []byte, maxSize int) (_ []byte, fate app.Fate) {
	data = peel(data, encodings, new(limit.Hits), func(r io.Reader) []byte {
		plain, err := io.ReadAll(io.LimitReader(r, int64(maxSize)+1))
		if err != nil && len(plain) > 0 {
			fate = app.Incomplete
		}
		return plain
	})
	if len(data) > maxSize {
		return nil, app.TooLarge
	}
	return data, fate
}

// uploads returns the wanted files of a form.
func uploads(wish *app.FileWish, form []byte, boundary string, holed bool) (files []app.Download) {
	parts := multipart.NewReader(bytes.NewReader(form), boundary)
	for part, err := parts.NextRawPart(); err == nil; part, err = parts.NextRawPart() {
		data, err := io.ReadAll(part)
		if len(data) == 0 || !wish.Wants(data[:min(len(data), app.HeadSize)]) {
			continue
		}
		file := app.Download{Name: part.FileName(), Size: len(data)}
		if file.Open = func() ([]byte, app.Fate) { return expand(data, nil, wish.MaxSize) }; err != nil || holed {
			file.Fate = app.Incomplete
		}
		files = append(files, file)
	}
	return files
}

// isPartOfFile reports whether a Content-Range header leaves out some of the file.
func isPartOfFile(contentRange []byte, size int64) bool {
	_, total, _ := bytes.Cut(contentRange, []byte("/"))
	whole, ok := leadingNumber(total, 10)
	return !ok || whole != size
}
