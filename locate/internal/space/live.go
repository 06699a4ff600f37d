package space

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/object"
	"github.com/pinspot/pinspot/locate/internal/perf"
)

// Live is the Source for running processes. It only ever reads. The zero value is ready to use.
type Live struct {
	shelf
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
		binary, err := l.open(path, nameOf(m.Path))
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
	paths := []string{fmt.Sprintf("%s/map_files/%x-%x", process, m.Start, m.End)} // needs privileges
	if link, _ := os.Readlink(paths[0]); nameOf(link) != nameOf(m.Path) {         // the process has moved on
		paths = nil
	}
	if link, _ := os.Readlink(process + "/exe"); nameOf(link) == nameOf(m.Path) {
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
				return newBinary(file)
			}
		}
	}
	return nil
}

// ReadMappings returns what a running process or thread has mapped.
func ReadMappings(pid int) ([]perf.Mapping, error) {
	text, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/maps")
	return parseMappings(string(text)), err
}

func parseMappings(text string) (mappings []perf.Mapping) {
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 6)
		if len(fields) < 5 || len(fields[1]) < 4 {
			continue
		}
		hex := func(digits string) uint64 {
			value, _ := strconv.ParseUint(digits, 16, 64) // the kernel wrote them
			return value
		}
		start, end, _ := strings.Cut(fields[0], "-")
		m := perf.Mapping{
			Start: hex(start), End: hex(end), Offset: hex(fields[2]),
			Writable: fields[1][1] == 'w', Executable: fields[1][2] == 'x', Shared: fields[1][3] == 's',
		}
		if len(fields) == 6 {
			m.Path = strings.TrimLeft(fields[5], " ")
		}
		mappings = append(mappings, m)
	}
	return mappings
}
