package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/sampling"
)

// Selection lists the processes to watch, anew at every tick.
type Selection struct {
	family  []int
	births  *births
	cgroups []string
	host    procfs.FS
}

var errAllEnded = errors.New("every watched process has ended")

// AddProcess selects a process and its descendants, present and future.
func (s *Selection) AddProcess(id int) error {
	pid, err := sampling.CheckProcess(id)
	if err != nil {
		return err
	}
	trial, err := newScreening(pid, 1)
	if err != nil {
		return err
	}
	err = trial.session.Attach(id)
	if errors.Is(err, syscall.ESRCH) { // only its main thread has ended
		err = nil
	}
	s.family = append(s.family, pid)
	return errors.Join(err, trial.close())
}

const memberList = "cgroup.procs"

// cgroupRoots are where the unified hierarchy is mounted, alone or beside the older ones.
var cgroupRoots = []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"}

// AddCgroup selects the members of a cgroup and of those beneath it. It is named by its folder, or
// as /proc/PID/cgroup names it.
func (s *Selection) AddCgroup(name string) error {
	if name == "" {
		return errors.New("the name of the cgroup is empty")
	}
	folders := []string{name}
	for _, root := range cgroupRoots {
		folders = append(folders, filepath.Join(root, name))
	}
	for _, folder := range folders {
		_, err := os.ReadFile(filepath.Join(folder, memberList))
		if err == nil {
			s.cgroups = append(s.cgroups, folder+string(filepath.Separator)) // which follows a link
			return nil
		} else if errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return fmt.Errorf("%s is not a cgroup: there is no %s in it, here or under %s", name, memberList, cgroupRoots[0])
}

// AddHost selects every process that a proc file system lists.
func (s *Selection) AddHost(proc procfs.FS) { s.host = proc }

// List returns the selected processes, some perhaps twice.
func (s *Selection) List() (pids []int, err error) {
	if s.host != "" {
		return s.host.Processes()
	}
	// Whoever was once a descendant stays selected when its parent ends.
	s.family = slices.DeleteFunc(procfs.Host.Family(s.family...), func(pid int) bool { return !procfs.Host.IsRunning(pid) })
	// Births come second, so that the last to end has reported its children.
	born, err := s.births.take()
	if err != nil {
		return nil, err
	}
	s.family = append(s.family, born...)
	if len(s.family) == 0 && len(s.cgroups) == 0 {
		return nil, errAllEnded
	}
	pids = slices.Clone(s.family)
	for _, root := range s.cgroups {
		// A cgroup vanishes while its service restarts, and is then just empty.
		_ = filepath.WalkDir(root, func(folder string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				members, _ := os.ReadFile(filepath.Join(folder, memberList))
				pids = append(pids, procfs.Numbers(strings.Fields(string(members)))...)
			}
			return nil
		})
	}
	return pids, nil
}
