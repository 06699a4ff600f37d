package outlet

import (
	"fmt"
	"os"
	"runtime"
	"time"
)

// Syslog says how records are labelled for it. Package log/syslog is not used, since its writes cannot be given up.
type Syslog struct {
	Identity        string
	Facility, Level int
}

// Facilities and Levels have the numbers of RFC 5424, under Suricata's names in lower case.
var (
	Facilities = map[string]int{
		"kern": 0, "user": 1, "mail": 2, "daemon": 3, "auth": 4, "security": 4, "syslog": 5, "lpr": 6, "news": 7,
		"uucp": 8, "cron": 9, "authpriv": 10, "ftp": 11,
		"local0": 16, "local1": 17, "local2": 18, "local3": 19, "local4": 20, "local5": 21, "local6": 22, "local7": 23,
	}
	Levels = map[string]int{"emergency": 0, "alert": 1, "critical": 2, "error": 3, "warning": 4, "notice": 5, "info": 6, "debug": 7}
)

// SyslogPath returns the socket of the machine's own daemon.
func SyslogPath() string {
	if runtime.GOOS == "darwin" {
		return "/var/run/syslog"
	}
	return "/dev/log"
}

// message has the form that the C library sends to a local daemon.
func (s *Syslog) message(record []byte, now time.Time) []byte {
	priority := s.Facility*len(Levels) + s.Level
	return fmt.Appendf(nil, "<%d>%s %s[%d]: %s", priority, now.Format(time.Stamp), s.Identity, processID, record)
}

var processID = os.Getpid()
