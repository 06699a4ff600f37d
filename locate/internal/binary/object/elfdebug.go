package object

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

const debugRoot = "/usr/lib/debug"

func (t *elfTables) DWARF() (*dwarf.Data, error) {
	file := t.debugFile()
	if !hasDWARF(file) {
		return nil, nil
	}
	for _, section := range file.Sections {
		if section.Addr == 0 && section.Size > maxSectionSize {
			return nil, fmt.Errorf("section %s is larger than %d bytes", section.Name, maxSectionSize)
		}
	}
	return file.DWARF()
}

func (t *elfTables) BuildID() string { return buildID(t.elf) }

func buildID(file *elf.File) string {
	const buildIDNote, maxNotes = 3, 1 << 16
	var sources []io.Reader
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_NOTE {
			sources = append(sources, segment.Open())
		}
	}
	if section := file.Section(".note.gnu.build-id"); section != nil { // Go's linker puts it in no such segment
		sources = append(sources, section.Open())
	}
	for _, source := range sources {
		data, _ := io.ReadAll(io.LimitReader(source, maxNotes))
		for notes := (cursor{data: data}); len(notes.data) > 0; {
			nameSize := notes.unsigned(4)
			size := notes.unsigned(4)
			kind := notes.unsigned(4)
			if nameSize+size > uint64(len(notes.data)) {
				break
			}
			name := notes.take(int(nameSize+3) &^ 3)
			content := notes.take(int(size+3) &^ 3)
			if kind == buildIDNote && string(name) == "GNU\x00" {
				return hex.EncodeToString(content[:size])
			}
		}
	}
	return ""
}

// findDebugFile looks where gdb does: by build id, then by the name in .gnu_debuglink.
func (t *elfTables) findDebugFile() *elf.File {
	f := t.file
	if hasDWARF(t.elf) || !f.IsOnDisk() {
		return t.elf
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
		debug, err := elf.Open(path)
		if err != nil {
			f.warn("debug file "+path, err)
			continue
		}
		f.closers = append(f.closers, debug)
		if id != "" && buildID(debug) == id || hasChecksum(path, checksum) {
			return debug
		}
		f.warnings = append(f.warnings, path+": not used, since it belongs to another build of "+f.Path)
	}
	return t.elf
}

func hasDWARF(file *elf.File) bool {
	return file.Section(".debug_info") != nil || file.Section(".zdebug_info") != nil
}

func (t *elfTables) debugLink() (name string, checksum uint32) {
	section := t.elf.Section(".gnu_debuglink")
	if section == nil {
		return "", 0
	}
	data, err := sectionData(section)
	link, _, terminated := bytes.Cut(data, []byte{0})
	if err != nil || !terminated || len(data) < 4 {
		return "", 0
	}
	return filepath.Base(string(link)), binary.LittleEndian.Uint32(data[len(data)-4:])
}

func hasChecksum(path string, want uint32) bool {
	data, err := os.ReadFile(path)
	return err == nil && crc32.ChecksumIEEE(data) == want
}
