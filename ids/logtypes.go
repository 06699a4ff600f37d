package ids

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

// LogTypes returns the types that [Options.Log] takes: "flow", and each protocol that has a record.
func LogTypes() []string {
	var names []string
	for _, protocol := range proto.Table.Protocols {
		if protocol.Record != nil {
			names = append(names, protocol.Name)
		}
	}
	slices.Sort(names)
	return slices.Insert(names, 0, "flow")
}

func parseLogTypes(names []string) (protocols app.Protocols, flows bool, err error) {
	for _, name := range names {
		protocol := proto.Table.Named(name)
		switch {
		case name == "flow":
			flows = true
		case protocol != nil && protocol.Record != nil:
			protocols |= protocol.Only()
		case name != "alert":
			return 0, false, fmt.Errorf("cannot log %q: the types are %s", name, english.WordSeries(LogTypes(), "and"))
		}
	}
	return protocols, flows, nil
}
