package outputs

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/cmd/internal/idsout/outlet"
)

// maxSocketPath is what the address of a Unix socket holds on Linux.
const maxSocketPath = 107

// place says where a log goes, and reports whether it can go there.
func (r *reader) place(log *Log, output *node) bool {
	name := cmp.Or(output.text("filename"), "eve.json")
	if log.IsFast {
		name = cmp.Or(output.text("filename"), "fast.log")
	}
	filetype := cmp.Or(output.text("filetype"), output.text("type"), "regular")
	switch normal(filetype) {
	case "regular", "file":
		log.File = r.file(output, name)
	case "unix-stream":
		log.Socket = &outlet.SocketOptions{Path: r.socketPath(output, name)}
	case "unix-dgram":
		log.Socket = &outlet.SocketOptions{Path: r.socketPath(output, name), Datagrams: true}
	case "syslog":
		log.Socket = &outlet.SocketOptions{Path: outlet.SyslogPath(), Datagrams: true, Syslog: r.syslog(output)}
	default:
		r.warn("the output %s to %s is not written: the filetypes are regular, syslog, unix_dgram and unix_stream", output.name, filetype)
		return false
	}
	return true
}

func (r *reader) file(output *node, name string) *outlet.FileOptions {
	file := &outlet.FileOptions{Directory: r.Directory, Name: name, Truncate: !r.flag(output.name, output, "append", true)}
	if _, err := outlet.Dated(name, time.Time{}); err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("%s.filename is %q: %w", output.name, name, err))
	}
	if text := output.text("filemode"); text != "" {
		mode, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 32)
		if err != nil || mode > uint64(fs.ModePerm) {
			r.refuse(output.name+".filemode", text, "in octal, such as 640")
		}
		file.Mode = fs.FileMode(mode)
	}
	if text := output.text("rotate-interval"); text != "" {
		var err error
		file.Rotation, err = outlet.ParseRotation(strings.ToLower(text))
		if err != nil {
			r.refuse(output.name+".rotate-interval", text, err.Error())
		}
	}
	return file
}

func (r *reader) socketPath(output *node, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Directory, path)
	}
	if len(path) > maxSocketPath {
		r.refuse("the socket of "+output.name, path, fmt.Sprintf("at most %d bytes long", maxSocketPath))
	}
	return path
}

// syslog has Suricata's name unless told another, since that is what a daemon's rules for these records look for.
func (r *reader) syslog(output *node) *outlet.Syslog {
	number := func(key, stock string, numbers map[string]int) int {
		name := cmp.Or(output.text(key), stock)
		n, isKnown := numbers[strings.ToLower(name)]
		if !isKnown {
			r.refuse(output.name+"."+key, name, english.WordSeries(slices.Sorted(maps.Keys(numbers)), "or"))
		}
		return n
	}
	return &outlet.Syslog{
		Identity: cmp.Or(output.text("identity"), "suricata"),
		Facility: number("facility", "local0", outlet.Facilities),
		Level:    number("level", "info", outlet.Levels),
	}
}
