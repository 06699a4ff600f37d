package space

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// Recorded is the Source for a recording, whose processes are gone. It looks for a binary under
// Root, in the stores that keep binaries by build id, and at its recorded path.
type Recorded struct {
	openBinaries
	Root     string            // may be empty
	BuildIDs map[string]string // by path

	found map[recordedFile]*Binary
}

type recordedFile struct{ path, buildID string }

// ReadMemory reads nothing.
func (*Recorded) ReadMemory(int, uint64, []byte) int { return 0 }

// Binary returns the first candidate that has the recorded build id.
func (r *Recorded) Binary(_ int, m *perf.Mapping) *Binary {
	if !(&Mapping{Mapping: *m}).IsFile() && m.Path != object.VDSO {
		return nil
	}
	file := recordedFile{layout.Name(m.Path), m.BuildID}
	if file.buildID == "" {
		file.buildID = r.BuildIDs[m.Path]
	}
	binary, ok := r.found[file]
	if !ok {
		if binary = r.find(file, m); r.found == nil {
			r.found = map[recordedFile]*Binary{}
		}
		r.found[file] = binary
	}
	return binary
}

func (r *Recorded) find(file recordedFile, m *perf.Mapping) *Binary {
	if file.path == object.VDSO {
		if own := ownVDSO(); own != nil && file.buildID != "" && isSameBuild(own.File.BuildID(), file.buildID) {
			return own
		}
	}
	var rejected []string
	for _, path := range r.candidates(file) {
		binary, err := r.open(path, file.path)
		switch {
		case errors.Is(err, os.ErrNotExist), err != nil && !m.Executable:
		case err != nil:
			rejected = append(rejected, err.Error())
		case file.buildID != "" && !isSameBuild(binary.File.BuildID(), file.buildID):
			rejected = append(rejected, path+" is not used: its build id differs from the recording's, "+file.buildID)
		case file.buildID == "" && !fits(binary, m):
			rejected = append(rejected, path+" is not used: its code does not lie where the recording has it")
		default:
			if file.buildID == "" && m.Executable && !object.IsSystemLibrary(file.path) {
				r.warn("%s is used unchecked: the recording has no build id for it ('perf record --buildid-mmap' adds one)", path)
			}
			return binary
		}
	}
	for _, reason := range rejected {
		r.warn("%s", reason)
	}
	return nil
}

func (r *Recorded) candidates(file recordedFile) (paths []string) {
	var stores []string
	if r.Root != "" {
		stores = []string{r.Root, filepath.Join(r.Root, ".debug"), filepath.Join(r.Root, "usr", "lib")}
		paths = []string{filepath.Join(r.Root, filepath.Join("/", file.path)), filepath.Join(r.Root, filepath.Base(file.path))}
	}
	if filepath.IsAbs(file.path) && (r.Root == "" || file.buildID != "") {
		paths = append(paths, file.path)
	}
	if home, err := os.UserHomeDir(); err == nil {
		stores = append(stores, filepath.Join(home, ".debug"))
	}
	for _, store := range append(stores, "/usr/lib") {
		if id := file.buildID; len(id) > 2 {
			entry := filepath.Join(store, ".build-id", id[:2], id[2:])
			paths = append(paths, filepath.Join(entry, "elf"), filepath.Join(entry, "vdso"))
			if info, err := os.Stat(entry); err == nil && !info.IsDir() {
				paths = append(paths, entry)
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil && !errors.Is(err, os.ErrPermission)
	})
}

// isSameBuild allows for old recordings, which pad every id to 20 bytes.
func isSameBuild(actual, recorded string) bool {
	const maxRecorded = 40
	padding, ok := strings.CutPrefix(recorded, actual[:min(len(actual), maxRecorded)])
	return ok && actual != "" && strings.Trim(padding, "0") == ""
}

// fits is the only check left without a build id: the mapping must be one segment of code, to the
// page, or the whole file, as a loader first maps it.
func fits(binary *Binary, m *perf.Mapping) bool {
	const page = 4096
	size := func(r object.Range) uint64 { return (r.End+page-1)&^(page-1) - r.Start&^(page-1) }
	return !m.Executable || size(binary.File.Extent()) == m.End-m.Start ||
		slices.ContainsFunc(binary.File.Executable(), func(code object.Range) bool { return size(code) == m.End-m.Start })
}
