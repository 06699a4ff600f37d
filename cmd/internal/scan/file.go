package scan

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/internal/input"
)

// file is an open input. It is a bare descriptor because an os.File costs an allocation and
// several system calls, which is much of the time that a small file takes. It is never mapped, so
// that a file that shrinks cannot fault.
type file struct {
	fd    int
	size  int64 // 0 if only reading to the end can tell, as in /proc
	live  bool  // a pipe, a socket or a terminal
	id    fileID
	isOwn bool // to be closed

	run      *run
	progress *term.Progress
}

type fileID struct{ device, inode uint64 }

func idOf(stat *unix.Stat_t) fileID {
	return fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS
}

// idOfRegular returns zero for nil, and for anything but a regular file.
func idOfRegular(file *os.File) fileID {
	if file == nil {
		return fileID{}
	}
	var stat unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &stat)
	if err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return fileID{}
	}
	return idOf(&stat)
}

// pollMilliseconds is how long a read from a silent pipe takes to notice that the scan has ended.
const pollMilliseconds = 50

var errStopped = errors.New("the scan has ended")

// open is the fast twin of input.File.Open.
func (f *file) open(named input.File) (err error) {
	f.fd = unix.Stdin
	f.isOwn = !named.IsStdin
	if f.isOwn {
		// Without O_NONBLOCK, opening a named pipe would wait for its writer, beyond any stopping.
		f.fd, err = retry(func() (int, error) {
			return unix.Open(named.Name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
		})
		if err != nil {
			return err
		}
	}
	var stat unix.Stat_t
	if err := unix.Fstat(f.fd, &stat); err != nil {
		f.close()
		return err
	}
	f.size = 0
	f.live = false
	f.id = idOf(&stat)
	switch kind := stat.Mode & unix.S_IFMT; {
	case kind != unix.S_IFREG && kind != unix.S_IFBLK:
		f.live = true
	case !f.isOwn && f.position() != 0: // someone has read the start of standard input
	case kind == unix.S_IFREG:
		f.size = stat.Size
	default:
		f.size, _ = unix.Seek(f.fd, 0, io.SeekEnd) // on failure it is read as a stream
		_, err = unix.Seek(f.fd, 0, io.SeekStart)
	}
	if err != nil {
		f.close()
	}
	return err
}

func (f *file) currentSize() int64 {
	var stat unix.Stat_t
	_ = unix.Fstat(f.fd, &stat) // the size is 0 on failure
	return stat.Size
}

func (f *file) position() int64 {
	position, _ := unix.Seek(f.fd, 0, io.SeekCurrent) // -1 on failure
	return position
}

func (f *file) close() {
	if f.isOwn {
		_ = unix.Close(f.fd) // only read
	}
}

func (f *file) Read(p []byte) (int, error) {
	for wait := f.live; ; wait = true {
		if wait {
			if err := f.awaitInput(); err != nil {
				return 0, err
			}
		}
		n, err := retry(func() (int, error) { return unix.Read(f.fd, p) })
		switch {
		case errors.Is(err, unix.EAGAIN):
			continue
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		}
		f.progress.Add(int64(n))
		return n, nil
	}
}

func (f *file) awaitInput() error {
	for !f.run.stopped() {
		request := [...]unix.PollFd{{Fd: int32(f.fd), Events: unix.POLLIN}}
		ready, err := retry(func() (int, error) { return unix.Poll(request[:], pollMilliseconds) })
		if ready > 0 || err != nil {
			return err
		}
	}
	return errStopped
}

func (f *file) ReadAt(p []byte, offset int64) (filled int, err error) {
	for filled < len(p) && err == nil {
		var n int
		n, err = f.readOnceAt(p[filled:], offset+int64(filled))
		if n == 0 && err == nil {
			err = io.EOF
		}
		filled += n
	}
	f.progress.Add(int64(filled))
	return filled, err
}

func (f *file) readOnceAt(p []byte, offset int64) (int, error) {
	n, err := retry(func() (int, error) { return unix.Pread(f.fd, p, offset) })
	return max(n, 0), err
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
