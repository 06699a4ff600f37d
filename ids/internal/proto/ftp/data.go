package ftp

import "github.com/pinspot/pinspot/ids/internal/app"

// Data is the parser of a data connection, whose session has a Transfer.
type Data struct {
	tx   *app.Transaction
	file app.File
}

// NewData returns a parser for a data connection.
func NewData() app.Parser { return &Data{} }

// Parse implements app.Parser.
func (d *Data) Parse(s *app.Session, dir app.Direction, data []byte) int {
	if dir != s.Transfer.Direction {
		return len(data)
	}
	if d.tx == nil {
		d.tx = s.Begin()
		d.tx.Add(app.FileName, dir, d.tx.Keep(s.Transfer.Name))
	}
	if d.file.Write(s, d.tx, data); d.file.Full() {
		d.End(s, dir, nil)
	}
	return len(data)
}

// Gap implements app.Parser.
func (*Data) Gap(*app.Session, app.Direction, int64) {}

// End implements app.Parser.
func (d *Data) End(s *app.Session, dir app.Direction, _ []byte) {
	if d.tx != nil && dir == s.Transfer.Direction {
		d.tx.Add(app.FileData, dir, d.file.Data)
		d.tx, s.Stopped = nil, true
	}
}
