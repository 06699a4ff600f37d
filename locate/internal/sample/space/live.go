package space

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// Live is the Source for running processes. It only ever reads. The zero value is ready to use.
type Live struct {
	openBinaries
	vdso *Binary
}

// Binary returns the file that the process has mapped, even one that is deleted, or in a container.
func (l *Live) Binary(pid int, m *perf.Mapping) *Binary {
	if m.Path == object.VDSO && m.Start >= 1<<32 { // a 32-bit process has another
		if l.vdso == nil {
			l.vdso = ownVDSO()
		}
		return l.vdso
	}
	if !(&Mapping{Mapping: *m}).IsFile() {
		return nil
	}
	var failure error
	for _, path := range pathsTo(pid, m) {
		binary, err := l.open(path, layout.Name(m.Path))
		if failure = err; err == nil {
			return binary
		}
		if errors.Is(err, object.ErrNotELF) || errors.Is(err, object.ErrForeign) {
			break
		}
	}
	if m.Executable && !errors.Is(failure, object.ErrNotELF) {
		l.warn("code is left unnamed: %v", failure)
	}
	return nil
}

// pathsTo returns the ways to a file that a process has mapped, the surest first.
func pathsTo(pid int, m *perf.Mapping) []string {
	process := "/proc/" + strconv.Itoa(pid)
	paths := []string{fmt.Sprintf("%s/map_files/%x-%x", process, m.Start, m.End)}   // needs privileges
	if link, _ := os.Readlink(paths[0]); layout.Name(link) != layout.Name(m.Path) { // the process has moved on
		paths = nil
	}
	if link, _ := os.Readlink(process + "/exe"); layout.Name(link) == layout.Name(m.Path) {
		paths = append(paths, process+"/exe")
	}
	return append(paths, process+"/root"+m.Path, m.Path)
}

// ReadMemory reads nothing once the process has ended, or without the right to trace it.
func (*Live) ReadMemory(pid int, addr uint64, into []byte) int { return readMemory(pid, addr, into) }

// ownVDSO returns that of this process, which is that of every 64-bit process, or nil.
func ownVDSO() *Binary {
	mappings, _ := ReadMappings(os.Getpid()) // without /proc, code in the vDSO goes unnamed
	for _, m := range mappings {
		if m.Path == object.VDSO {
			image := make([]byte, m.End-m.Start)
			if file, err := object.NewFile(bytes.NewReader(image[:readMemory(os.Getpid(), m.Start, image)]), m.Path); err == nil {
				return NewBinary(file)
			}
		}
	}
	return nil
}

// ReadMappings returns what a running process or thread has mapped.
func ReadMappings(pid int) (mappings []perf.Mapping, err error) {
	text, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/maps")
	if err != nil {
		return nil, err
	}
	regions, err := layout.ParseMaps(string(text))
	for _, r := range regions {
		mappings = append(mappings, perf.Mapping{
			Start: r.Start, End: r.End, Offset: r.Offset, Path: r.Name,
			Executable: r.Protection&layout.Executable != 0, Writable: r.Protection&layout.Writable != 0, Shared: r.Shared,
		})
	}
	return mappings, err
}
