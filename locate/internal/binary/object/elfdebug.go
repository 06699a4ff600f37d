package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

const debugRoot = "/usr/lib/debug"

func (t *elfTables) DWARF() (*DebugData, error) {
	file := t.debugFile()
	debug := newDebugInfo(file.size)
	for i := range file.sections {
		section := &file.sections[i]
		if dwarfKind(section.name) == "" || !section.isInFile() {
			continue
		}
		if _, err := debug.add(file.debugSection(section)); err != nil {
			return nil, err
		}
	}
	return debug.parse()
}

func (e *elfFile) BuildID() string {
	const buildIDNote, maxNotesSize = 3, 1 << 16
	places := e.programsOf(elf.PT_NOTE)
	section := e.section(".note.gnu.build-id") // Go's linker puts it in no such segment
	if section != nil {
		places = append(places, elf.Prog64{Off: section.Off, Filesz: section.Size})
	}
	for _, place := range places {
		for note := range notesIn(e.bytes(place.Off, min(place.Filesz, maxNotesSize))) {
			if note.kind == buildIDNote && note.owner == "GNU" {
				return hex.EncodeToString(note.content)
			}
		}
	}
	return ""
}

// findDebugFile looks where gdb does: by build id, then by the name in .gnu_debuglink.
func (t *elfTables) findDebugFile() *elfFile {
	f := t.file
	if t.hasDWARF() || !f.IsOnDisk() {
		return t.elfFile
	}
	id := t.BuildID()
	var candidates []string
	if len(id) > 2 {
		candidates = append(candidates, filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug"))
	}
	name, checksum := t.debugLink()
	if dir := filepath.Dir(f.Path); name != "" {
		for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(debugRoot, dir)} {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || path == f.Path {
			continue
		}
		debug, err := f.openDebugFile(path)
		if err != nil {
			f.warn("debug file "+path, err)
			continue
		}
		if id != "" && debug.BuildID() == id || debug.hasChecksum(checksum) {
			return debug
		}
		f.warnings = append(f.warnings, path+": not used, since it belongs to another build of "+f.Path)
	}
	return t.elfFile
}

func (f *File) openDebugFile(path string) (*elfFile, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, content)
	return readELF(measure(content))
}

func (e *elfFile) hasDWARF() bool {
	return e.section(".debug_info") != nil || e.section(".zdebug_info") != nil
}

func (e *elfFile) debugLink() (name string, checksum uint32) {
	data := e.content(e.section(".gnu_debuglink"))
	link, _, terminated := bytes.Cut(data, []byte{0})
	if !terminated || len(data) < 4 {
		return "", 0
	}
	return filepath.Base(string(link)), binary.LittleEndian.Uint32(data[len(data)-4:])
}

func (e *elfFile) hasChecksum(want uint32) bool {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, e.part(0, e.size))
	return err == nil && sum.Sum32() == want
}
