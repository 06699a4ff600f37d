package archive

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

const (
	logPath = "logs/app.log"
	logSize = 64 << 10
)

var (
	oldLog = strings.Repeat("old\n", logSize/4)
	newLog = strings.Repeat("new\n", logSize/4)
	// editedLog differs from oldLog only between the samples, of the whole and of its second half.
	editedLog = oldLog[:logSize*9/16+1000] + "X" + oldLog[logSize*9/16+1001:]
	longAgo   = time.Unix(1e9, 0)
)

func overwrite(content string, flag int) error {
	file, err := os.OpenFile(logPath, os.O_WRONLY|flag, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func replace(content string) error {
	return errors.Join(write("new", content), os.Rename("new", logPath))
}

func backdate() error { return os.Chtimes(logPath, longAgo, longAgo) }

func swapFor(create func() error) func() error {
	return func() error { return errors.Join(os.Remove(logPath), create()) }
}

// evidence is what it takes to notice a change.
type evidence int

const (
	anyHost evidence = iota
	sameInodes
	fullChecksum
)

var changes = map[string]struct {
	make  func() error
	needs evidence
}{
	"replaced by a larger one":     {make: func() error { return replace(newLog + "more") }},
	"replaced by one of its size":  {make: func() error { return replace(newLog) }},
	"replaced, with its mtime":     {make: func() error { return errors.Join(replace(newLog), backdate()) }},
	"rewritten":                    {make: func() error { return overwrite(newLog, 0) }},
	"rewritten at greater length":  {make: func() error { return overwrite(newLog+"more", 0) }},
	"edited":                       {make: func() error { return overwrite(editedLog, 0) }},
	"truncated":                    {make: func() error { return os.Truncate(logPath, logSize-1) }},
	"truncated and regrown":        {make: func() error { return overwrite(newLog+newLog, os.O_TRUNC) }},
	"rotated":                      {make: func() error { return errors.Join(os.Rename(logPath, logPath+".1"), write(logPath, newLog+"more")) }},
	"a pipe":                       {make: swapFor(func() error { return syscall.Mkfifo(logPath, 0o600) })},
	"a directory":                  {make: swapFor(func() error { return os.Mkdir(logPath, 0o700) })},
	"a link to a device":           {make: swapFor(func() error { return os.Symlink("/dev/zero", logPath) })},
	"edited, with its mtime":       {make: func() error { return errors.Join(overwrite(editedLog, 0), backdate()) }},
	"replaced by a longer edition": {func() error { return replace(editedLog + "more") }, sameInodes},
	"edited and appended to":       {func() error { return overwrite(editedLog+"more", 0) }, fullChecksum},
}

// A trial is one way to read the log.
type trial struct {
	part      folder.Range
	coverage  folder.Coverage
	isForeign bool // the host sees other inode numbers
	isMidRead bool
}

func everyTrial(coverages ...folder.Coverage) (trials []trial) {
	for _, part := range []folder.Range{{End: logSize}, {Start: logSize / 2, End: logSize}} {
		for _, coverage := range coverages {
			for _, isForeign := range []bool{false, true} {
				trials = append(trials, trial{part, coverage, isForeign, false}, trial{part, coverage, isForeign, true})
			}
		}
	}
	return trials
}

// run lists a new log, and returns what is read of it around a change.
func (tr trial) run(t *testing.T, change func() error) (string, error) {
	check(t, os.RemoveAll("logs"), write(logPath, oldLog), backdate())
	l := list(t, false, "logs")
	file := l.files[logPath]
	file.Checksum = folder.Checksum{}
	if tr.coverage != "" {
		file.Checksum, _ = checksumOf(strings.NewReader(oldLog), tr.part, tr.coverage)
	}
	if tr.isForeign {
		file.Inode++
		l.anchors[0].Inode++
	}
	awaitNextTick(t, l.hunt.Started.UnixNano())
	if !tr.isMidRead {
		check(t, change())
	}
	content, err := l.worker().Open(t.Context(), file, tr.part)
	if err != nil {
		return "", err
	}
	defer content.Close() //nolint:errcheck // only read
	head := make([]byte, 100)
	_, err = io.ReadFull(content, head)
	check(t, err)
	if tr.isMidRead {
		check(t, change())
	}
	rest, err := io.ReadAll(content)
	return string(head) + string(rest), cmp.Or(err, content.Verify())
}

// awaitNextTick returns once a change would get a ctime after then, which some kernels advance only every few milliseconds.
func awaitNextTick(t *testing.T, then int64) {
	for {
		check(t, write("clock", "tick"))
		info, err := os.Stat("clock")
		check(t, err)
		if info.ModTime().UnixNano() > then {
			return
		}
	}
}

func TestAFileIsReadAsListedOrFails(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, change := range changes {
		for _, tr := range everyTrial(folder.AllBytes, folder.Samples, "") {
			isBeyondSamples := change.needs == fullChecksum || change.needs == sameInodes && tr.isForeign
			if tr.coverage == folder.Samples && isBeyondSamples {
				continue
			}
			got, err := tr.run(t, change.make)
			if !errors.Is(err, storage.ErrChanged) && (err != nil || got != oldLog) {
				t.Errorf("%s, %+v: %v", name, tr, err)
			}
		}
	}
}

func TestALogMayRestOrGrowOnAnyHost(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, tr := range everyTrial(folder.AllBytes, folder.Samples, "") {
		if got, err := tr.run(t, func() error { return nil }); err != nil || got != oldLog {
			t.Errorf("at rest, %+v: %v", tr, err)
		}
		want, wantErr := oldLog, error(nil)
		if tr.part.Start == 0 && !tr.isMidRead {
			want += "more"
		}
		if tr.coverage == "" {
			wantErr = errUnsure
		}
		if got, err := tr.run(t, func() error { return overwrite("more", os.O_APPEND) }); !errors.Is(err, wantErr) || got != want {
			t.Errorf("appended to, %+v: %v after %d bytes", tr, err, len(got))
		}
	}
}

func TestWhatWasAppendedMustLastThroughTheReading(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write(logPath, ""))
	l := list(t, false, "logs")
	check(t, overwrite(oldLog, 0))
	content, err := l.worker().Open(t.Context(), l.files[logPath], folder.Range{})
	check(t, err, content.Verify(), overwrite(newLog+"more", os.O_TRUNC))
	if err := errors.Join(content.Verify(), content.Close()); !errors.Is(err, storage.ErrChanged) {
		t.Error(err)
	}
}

func TestAPlanOfVersion1HasOnlyTheSizeOfAWholeFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]error{oldLog: nil, newLog: errUnsure, oldLog + "more": errUnsure} {
		check(t, write(logPath, content))
		l := list(t, false, "logs")
		l.hunt.Started = longAgo.Add(time.Hour)
		if want == nil {
			check(t, backdate())
		}
		opened, err := New(l.hunt, nil).Preload(t.Context(), folder.File{Path: logPath, Size: logSize})()
		check(t, err)
		got, err := io.ReadAll(opened)
		if err := cmp.Or(err, opened.Verify()); !errors.Is(err, want) || string(got) != content {
			t.Errorf("%v after %d bytes, want %v", err, len(got), want)
		}
	}
}

// A later worker compares with the checksums in a stored plan, so they must stay what they are.
func TestChecksumsKeepTheirStoredMeaning(t *testing.T) {
	const published = 0xe3069283 // the check value of CRC-32C
	if sum, err := checksumOf(strings.NewReader("123456789"), folder.Range{End: 9}, folder.AllBytes); sum.CRC32C != published {
		t.Error(sum, err)
	}
	want := []folder.Range{{Start: 1000, End: 5096}, {Start: 11_000, End: 15_096}, {Start: 21_000, End: 25_096}, {Start: 31_000, End: 35_096}}
	if got := coveredBy(folder.Samples, folder.Range{Start: 1000, End: 35_096}); !slices.Equal(got, want) {
		t.Error(got)
	}
}

func TestPlanningReadsWhatIsLikeliestToChange(t *testing.T) {
	var s Set
	for _, c := range []struct {
		age  time.Duration
		size int64
		want folder.Coverage
	}{
		{2 * coldAge, smallSize - 1, ""},
		{2 * coldAge, 0, folder.AllBytes},
		{2 * coldAge, smallSize, folder.Samples},
		{2 * hotAge, 1 << 20, folder.Samples},
		{0, fullBudget + 1, folder.Samples},
		{0, fullBudget, folder.AllBytes},
		{0, 1 << 20, folder.Samples},
		{0, 100, folder.AllBytes},
	} {
		file := folder.File{Size: c.size, Changed: time.Now().Add(-c.age).UnixNano()}
		if got := s.coverageFor(file, folder.Range{End: c.size}); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}
