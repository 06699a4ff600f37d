// Package launch starts the command that an engine is to observe, or says why it cannot be started.
package launch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

const maxPath = 4096

// Command is a program, looked up in PATH, with its arguments and surroundings.
type Command struct {
	Args                  []string
	Dir                   string
	Env                   []string
	Stdin, Stdout, Stderr *os.File // each the null device if nil
}

// Start starts the command from the calling thread.
func (c Command) Start(attributes *syscall.SysProcAttr) (*exec.Cmd, error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s: no such program in PATH; for a file in this folder write ./%[1]s", c.Args[0])
	}
	path := c.pathOf(cmd)
	if err := checkProgram(path); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Args[0], err)
	}
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.Dir, c.Env, attributes
	if c.Stdin != nil {
		cmd.Stdin = c.Stdin
	}
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	if c.Stderr != nil {
		cmd.Stderr = c.Stderr
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Args[0], explainStart(path, err))
	}
	return cmd, nil
}

func (c Command) pathOf(cmd *exec.Cmd) string {
	if filepath.IsAbs(cmd.Path) {
		return cmd.Path
	}
	return filepath.Join(c.Dir, cmd.Path)
}

func checkProgram(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("no such file; check the path")
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file; name a program")
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the program must be readable to be observed: %w", err)
	}
	defer file.Close() //nolint:errcheck // only read
	if err := object.CheckHeader(file); errors.Is(err, object.ErrForeign) {
		return fmt.Errorf("%w; build it for x86-64", err)
	}
	return nil
}

func explainStart(path string, err error) error {
	switch interpreter := interpreterOf(path); {
	case errors.Is(err, syscall.EACCES):
		return errors.New("it may not be run; use chmod +x, on a file system that is not mounted noexec")
	case errors.Is(err, syscall.ENOEXEC):
		return errors.New("it is neither a whole executable nor a script that starts with #!; for a script, name its interpreter first")
	case errors.Is(err, syscall.ENOENT) && strings.HasSuffix(interpreter, "\r"):
		return errors.New("its #! line ends in a carriage return; save it with Unix line endings")
	case errors.Is(err, syscall.ENOENT) && interpreter != "":
		return fmt.Errorf("it needs %s, which is missing; install that", interpreter)
	}
	return err
}

// interpreterOf returns the interpreter that a script names or the loader of a binary, or "".
func interpreterOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // only read
	if program, err := object.NewFile(file, path); err == nil {
		return program.Interpreter()
	}
	line, _ := bufio.NewReader(io.LimitReader(file, maxPath)).ReadString('\n')
	name, _, _ := strings.Cut(strings.Trim(strings.TrimPrefix(line, "#!"), " \t\n"), " ")
	return name
}
