package layout

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/profile"
)

// Files opens each binary of a run once. It is not safe for concurrent use. The zero value is
// ready to use.
type Files struct {
	byName map[string][]openFile
	vdso   *controlflow.Program
}

type openFile struct {
	info    fs.FileInfo
	program *controlflow.Program // nil if it is no program of ours
}

// Open returns the program in the file that is reached by path and known as name, or nil.
func (f *Files) Open(path, name string) *controlflow.Program {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	for _, known := range f.byName[name] {
		if os.SameFile(known.info, info) && known.info.ModTime().Equal(info.ModTime()) && known.info.Size() == info.Size() {
			return known.program
		}
	}
	opened := openFile{info: info}
	if file, err := object.OpenAs(path, name); err == nil {
		opened.program = controlflow.NewProgram(file)
	}
	if f.byName == nil {
		f.byName = map[string][]openFile{}
	}
	f.byName[name] = append(f.byName[name], opened)
	return opened.program
}

// VDSO returns the kernel's library, or nil. Only the first call reads it.
func (f *Files) VDSO(read func() []byte) *controlflow.Program {
	if f.vdso == nil {
		if file, err := object.NewFile(bytes.NewReader(read()), object.VDSO); err == nil {
			f.vdso = controlflow.NewProgram(file)
		}
	}
	return f.vdso
}

// Close closes every file.
func (f *Files) Close() error {
	var errs []error
	for _, versions := range f.byName {
		for _, opened := range versions {
			if opened.program != nil {
				errs = append(errs, opened.program.File.Close())
			}
		}
	}
	return errors.Join(errs...)
}

// Spot is an address with what was mapped there. Finding one reads no file.
type Spot struct {
	Addr   uint64
	region *Region
	image  *Image
}

// Spot looks an address up.
func (l *Layout) Spot(addr uint64) Spot { return Spot{addr, l.RegionAt(addr), l.ImageAt(addr)} }

// Data names a spot.
func (f *Files) Data(s Spot) profile.Data {
	if s.region == nil {
		return profile.Data{Mapping: "[unknown]", Offset: s.Addr}
	}
	data := profile.Data{
		Mapping: s.region.Name,
		Offset:  s.region.Offset + s.Addr - s.region.Start,
		Shared:  s.region.isShared(),
	}
	if s.image != nil {
		file := s.image.Program.File
		data.Mapping, data.File, data.Offset = file.Path, file, s.Addr-s.image.Bias
	} else if s.region.IsFile() {
		if program := f.Open(s.region.Name, s.region.Name); program != nil {
			if addr, ok := program.File.Address(data.Offset); ok {
				data.File, data.Offset = program.File, addr
			}
		}
	}
	return data
}
