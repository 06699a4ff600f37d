package ids

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

// commonLogs returns the switch of each type of record that is no protocol's.
func commonLogs(o *engine.Options) map[string]*bool {
	return map[string]*bool{"flow": &o.LogFlows, "anomaly": &o.LogAnomalies, "fileinfo": &o.LogFiles, "stats": &o.LogStats}
}

// LogTypes returns the types that [Options.Log] takes beside "all": "flow", and then the others in order.
func LogTypes() []string {
	names := slices.Collect(maps.Keys(commonLogs(new(engine.Options))))
	for _, protocol := range proto.Table.Protocols {
		if protocol.Record != nil {
			names = append(names, protocol.RecordType())
		}
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "flow" })
	return slices.Insert(names, 0, "flow")
}

func chooseLogs(o *engine.Options, names []string) error {
	if slices.Contains(names, "all") {
		names = slices.Concat(names, LogTypes())
	}
	for _, name := range names {
		isOn, protocols := commonLogs(o)[name], protocolsLoggedAs(name)
		switch {
		case isOn != nil:
			*isOn = true
		case protocols != 0:
			o.Log |= protocols
		case name != "alert" && name != "all":
			return fmt.Errorf("cannot log %q: the types are all, %s", name, english.WordSeries(LogTypes(), "and"))
		}
	}
	return nil
}

func protocolsLoggedAs(name string) (protocols app.Protocols) {
	for _, protocol := range proto.Table.Protocols {
		if protocol.Record != nil && (protocol.RecordType() == name || proto.Table.Named(name) == protocol) {
			protocols |= protocol.Only()
		}
	}
	return protocols
}
