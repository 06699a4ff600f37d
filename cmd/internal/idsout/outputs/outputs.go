// Package outputs reads the logs that a suricata.yaml asks for.
package outputs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/cmd/internal/idsout/outlet"
	"github.com/pinspot/pinspot/ids"
)

// stockDirectory is where Suricata logs if nothing says where.
const stockDirectory = "/var/log/suricata"

// A Plan is the logs, and what they need of the engine.
type Plan struct {
	Directory string
	Logs      []*Log

	Types           []string // for ids.Options.Log
	Payload, Packet bool
	Hashes          []string // of files, for all logs alike
	Settings        map[string]string

	// Warnings has one for each output or option that is not honoured.
	Warnings []string
}

// A Log goes to a file or to a socket.
type Log struct {
	File   *outlet.FileOptions
	Socket *outlet.SocketOptions

	IsFast bool
	Choice idsout.Choice // for EVE
}

// Options are what the command line says, over the file.
type Options struct {
	Directory    string
	AlertPayload bool     // with its packet, in every log of alerts
	Types        []string // those that the engine can log
}

// A reader fills in a plan.
type reader struct {
	Plan
	options   Options
	wantStats bool
	shared    map[string]string // options that cannot differ between logs
	err       error             // the first
}

// Read fails if a value is wrong, or if no log is left to write.
func Read(path string, options Options) (*Plan, error) {
	root, err := readTree(path)
	if err != nil {
		return nil, err
	}
	plan, err := newPlan(root, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return plan, nil
}

func newPlan(root *node, options Options) (*Plan, error) {
	r := &reader{options: options, shared: map[string]string{}, wantStats: !isOff(root.text("stats.enabled"))}
	r.Directory = cmp.Or(options.Directory, root.text("default-log-dir"), stockDirectory)
	r.Settings = map[string]string{}
	for _, output := range r.items("outputs", root.take("outputs")) {
		r.addOutput(output)
	}
	if root.text("sensor-name") != "" {
		r.warn("sensor-name is ignored: records have no field host")
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case len(r.Logs) == 0:
		return nil, errors.New("no eve-log or fast output is enabled that can be written" + r.firstWarning())
	case !slices.ContainsFunc(r.Logs, (*Log).takesAlerts):
		r.warn("no enabled output takes alerts, so they are only counted")
	}
	slices.Sort(r.Types)
	r.Types = slices.Compact(r.Types)
	return &r.Plan, nil
}

func (r *reader) firstWarning() string {
	if len(r.Warnings) == 0 {
		return ""
	}
	return "; " + r.Warnings[0]
}

func (l *Log) takesAlerts() bool { return l.IsFast || l.Choice.Kinds["alert"] }

func (r *reader) addOutput(output *node) {
	if output.name == "enabled" {
		r.warn("an output is ignored: its options must be indented further than its name")
	}
	if !r.flag(output.name, output, "enabled", false) {
		return
	}
	log := &Log{IsFast: output.name == "fast"}
	if output.name != "eve-log" && !log.IsFast {
		r.warn("the output %s is not written: %s", output.name, cmp.Or(otherOutputs[output.name], "the outputs are eve-log and fast"))
		return
	}
	if !r.place(log, output) {
		return
	}
	if !log.IsFast {
		r.choose(&log.Choice, output)
	}
	r.warnOfUnread(output.name, output)
	r.Logs = append(r.Logs, log)
}

func (r *reader) items(where string, list *node) []*node {
	items, unseen := list.items()
	if unseen > 0 {
		r.warn("an item of %s is ignored: write its name without {}", where)
	}
	return items
}

// flag reads a switch.
func (r *reader) flag(where string, n *node, key string, stock bool) bool {
	value := n.text(key)
	if value == "" {
		return stock
	}
	if !isOn(value) && !isOff(value) {
		r.refuse(where+"."+key, value, "yes or no")
	}
	return isOn(value)
}

func (r *reader) refuse(key, value, allowed string) {
	r.err = cmp.Or(r.err, fmt.Errorf("%s is %q, and must be %s", key, value, allowed))
}

func (r *reader) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// Omit leaves fields out of every log.
func (p *Plan) Omit(fields []string) {
	for _, log := range p.Logs {
		log.Choice.Omit = append(log.Choice.Omit, fields...)
	}
}

// Open adds the logs to others. Patience and warn are those of outlet.OpenSocket.
func (p *Plan) Open(patience context.Context, logs *idsout.Logs, warn func(error)) error {
	for _, log := range p.Logs {
		format := (*ids.Event).AppendFast
		if !log.IsFast {
			format = log.Choice.EVE()
		}
		if log.Socket != nil {
			logs.Add(outlet.OpenSocket(patience, *log.Socket, warn), format)
			continue
		}
		file, err := outlet.OpenFile(*log.File)
		if err != nil {
			return err
		}
		logs.Add(file, format)
	}
	return nil
}
