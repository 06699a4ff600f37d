package ssh

import (
	"errors"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// keywords are those that Suricata had before the buffers. It refuses them now, but older rules have them.
var keywords = []app.Keyword{
	{Name: "ssh.protoversion", Parse: parseProtocolVersion, Classic: true},
	{Name: "ssh.softwareversion", Parse: parseSoftwareVersion, Classic: true},
}

func parseProtocolVersion(r app.Rule, value string) error {
	const speaksBoth = "1.99"
	wanted := strings.Trim(value, `"`)
	if wanted == "2_compat" {
		return r.Where(versionBuffer, func(version []byte) bool {
			return string(version) == speaksBoth || string(version) == "2" || app.HasPrefixFold(version, "2.")
		})
	}
	if wanted == "" || strings.Trim(wanted, "0123456789.") != "" {
		return errors.New("it takes a version such as 2.0, or 2_compat")
	}
	return r.Where(versionBuffer, func(version []byte) bool { return string(version) == wanted })
}

func parseSoftwareVersion(r app.Rule, value string) error {
	start := strings.Trim(value, `"`)
	if start == "" {
		return errors.New("it takes the start of the software's name")
	}
	return r.Where(softwareBuffer, func(name []byte) bool { return len(name) >= len(start) && string(name[:len(start)]) == start })
}
