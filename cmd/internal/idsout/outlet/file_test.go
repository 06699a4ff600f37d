package outlet

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s has %q, %v; want %q", path, got, err, want)
	}
}

func TestOnlyTheFirstOpeningTruncates(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	check(t, os.WriteFile(path, []byte("old\n"), 0o600))
	f, err := OpenFile(FileOptions{Directory: "unused", Name: path, Truncate: true, Mode: 0o666})
	check(t, err)
	check(t, f.Put([]byte("1\n")))
	check(t, f.Reopen())
	check(t, f.Put([]byte("2\n")))
	check(t, os.Rename(path, path+".1"))
	check(t, f.Reopen())
	check(t, f.Put([]byte("3\n")))
	check(t, f.Close())
	expectFile(t, path+".1", "1\n2\n")
	expectFile(t, path, "3\n")
	for _, name := range []string{path, path + ".1"} {
		if info, _ := os.Stat(name); info.Mode() != 0o666 {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

func TestRotation(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "100%")
	synctest.Test(t, func(t *testing.T) {
		rotation, err := ParseRotation("90s")
		check(t, err)
		f, err := OpenFile(FileOptions{Directory: dir, Name: "%s/eve.json", Rotation: rotation})
		check(t, err)
		for _, line := range []string{"1\n", "2\n", "3\n"} {
			check(t, f.Put([]byte(line)))
			time.Sleep(time.Minute)
			check(t, f.Flush())
		}
		check(t, f.Close())
	})
	expectFile(t, dir+"/946684800/eve.json", "1\n2\n") // the fake clock starts in 2000
	expectFile(t, dir+"/946684920/eve.json", "3\n")
}

func TestRotationByTheLocalClock(t *testing.T) {
	now := time.Date(2025, 3, 31, 14, 10, 20, 0, time.FixedZone("", (5*60+45)*60))
	for interval, want := range map[string]string{
		"minute": "2025-03-31 14:11:00 %", "hour": "2025-03-31 15:00:00 %", "day": "2025-04-01 00:00:00 %", "2w": "2025-04-14 14:10:20 %",
	} {
		rotation, err := ParseRotation(interval)
		check(t, err)
		if got, err := Dated("%Y-%m-%d %H:%M:%S %%", rotation.after(now)); got != want {
			t.Errorf("%s: %q, %v; want %q", interval, got, err, want)
		}
	}
	for _, interval := range []string{"", "0s", "weekly", "99999999999999999999d", "9999w"} {
		if _, err := ParseRotation(interval); err == nil {
			t.Errorf("%q was taken", interval)
		}
	}
}
