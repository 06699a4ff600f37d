package ftp

import "github.com/pinspot/pinspot/ids/internal/app"

const (
	maxFileName = 4095     // as much as a path may have
	unnamed     = "<stou>" // what Suricata calls a file that the server is to name
)

// A dataParser reads a data connection. A listing is no file, and only raw rules see it.
type dataParser struct {
	verb verb
	name []byte
	dir  app.Direction // in which the data travels
	tx   *app.Transaction
	file app.File
}

// Parse implements app.Parser.
func (d *dataParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	if dir == d.dir {
		d.begin(s)
		d.file.Write(s, data)
	}
	return len(data)
}

func (d *dataParser) begin(s *app.Session) {
	if d.tx != nil {
		return
	}
	d.tx = s.Begin()
	for _, dir := range app.Directions {
		d.tx.AddNumber(transferNumber, dir, uint64(d.verb))
	}
	if !d.verb.carriesFile() {
		return
	}
	if len(d.name) == 0 {
		d.name = []byte(unnamed)
	}
	s.OpenFile(&d.file, d.tx, d.dir, app.FileInfo{Name: d.tx.Keep(d.name)})
	d.file.ShowName()
}

// Gap implements app.Parser.
func (d *dataParser) Gap(s *app.Session, dir app.Direction, size int64, _ []byte) {
	if dir == d.dir {
		d.begin(s)
		d.file.Gap(size)
	}
}

// End implements app.Parser.
func (d *dataParser) End(s *app.Session, dir app.Direction, _ []byte) {
	if dir == d.dir && d.tx != nil {
		d.file.Close(s)
		s.Stopped = true
	}
}
