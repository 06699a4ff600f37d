package ftp

import "github.com/pinspot/pinspot/ids/internal/app"

// A dataParser reads a data connection.
type dataParser struct {
	name []byte
	dir  app.Direction // in which the file travels
	file app.File
}

// Parse implements app.Parser.
func (d *dataParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	if dir != d.dir {
		return len(data)
	}
	d.open(s)
	d.file.Write(s, data)
	if d.file.Satisfied() {
		d.End(s, dir, nil)
	}
	return len(data)
}

func (d *dataParser) open(s *app.Session) {
	if !d.file.IsOpen() {
		tx := s.Begin()
		s.OpenFile(&d.file, tx, d.dir, app.FileInfo{Name: tx.Keep(d.name)})
		d.file.ShowName()
	}
}

// Gap implements app.Parser.
func (d *dataParser) Gap(s *app.Session, dir app.Direction, size int64, _ []byte) {
	if dir == d.dir {
		d.open(s)
		d.file.Gap(size)
	}
}

// End implements app.Parser.
func (d *dataParser) End(s *app.Session, dir app.Direction, _ []byte) {
	if dir == d.dir && d.file.IsOpen() {
		d.file.Close(s)
		s.Stopped = true
	}
}
