package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/cmd/internal/idsout/outlet"
	"github.com/pinspot/pinspot/cmd/internal/idsout/outputs"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/safetext"
)

// logFlags say which records go where.
type logFlags struct {
	directory    string
	json         bool
	types        []string
	alertPayload bool
	fromConfig   bool
}

func (f *logFlags) register(flags *pflag.FlagSet) {
	flags.StringVarP(&f.directory, "log-dir", "l", "", "append to eve.json and fast.log in `DIR`")
	flags.BoolVar(&f.json, "json", false, "write EVE JSON to standard output")
	flags.StringSliceVar(&f.types, "log", nil, "also log records of these `TYPES`: all, or any of "+strings.Join(ids.LogTypes(), ", "))
	flags.BoolVar(&f.alertPayload, "alert-payload", false, "add its payload and its packet to each alert in EVE")
	flags.BoolVar(&f.fromConfig, "outputs", false, "write the EVE and fast logs that the -c file enables: to files, syslog or Unix sockets")
}

// A logPlan gives each log what it asked for, from an engine that makes what any of them did.
type logPlan struct {
	flags      *logFlags
	configured *outputs.Plan // nil without --outputs
	own        idsout.Choice // for standard output and -l

	types           []string
	payload, packet bool
}

// plan also adds to the rules' settings.
func (f *logFlags) plan(rules *ruleFlags, stderr io.Writer) (*logPlan, error) {
	p := &logPlan{flags: f, types: slices.Clone(f.types), payload: f.alertPayload, packet: f.alertPayload}
	switch {
	case !f.fromConfig:
		return p, nil
	case rules.options.Config == "":
		return nil, errors.New("--outputs takes the logs from a suricata.yaml: name it with -c")
	case len(f.types) > 0 && !f.json:
		return nil, errors.New("with --outputs each log has the types that the -c file gives it: --log is then only for --json")
	}
	configured, err := outputs.Read(rules.options.Config, outputs.Options{Directory: f.directory, AlertPayload: f.alertPayload, Types: ids.LogTypes()})
	if err != nil {
		return nil, err
	}
	for _, warning := range configured.Warnings {
		fmt.Fprintln(stderr, "warning:", safetext.String(warning))
	}
	for _, assignment := range configured.Assignments() {
		rules.setUnlessGiven(assignment)
	}
	p.configured = configured
	p.alsoMake(configured.Types, configured.Payload, configured.Packet)
	return p, nil
}

// setUnlessGiven yields to a --set of the same key, whose start may be left out.
func (f *ruleFlags) setUnlessGiven(assignment string) {
	keyOf := func(assignment string) string {
		key, _, _ := strings.Cut(assignment, "=")
		return "." + strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", "-")
	}
	isSame := func(given string) bool { return strings.HasSuffix(keyOf(assignment), keyOf(given)) }
	if !slices.ContainsFunc(f.settings, isSame) {
		f.settings = append(f.settings, assignment)
	}
}

// alsoMake has the engine make more, and keeps that out of standard output and -l.
func (p *logPlan) alsoMake(types []string, payload, packet bool) {
	p.types = append(p.types, types...)
	p.own.Kinds = idsout.KindsLogged(p.flags.types)
	if payload && !p.payload {
		p.payload = true
		p.own.Omit = append(p.own.Omit, idsout.PayloadFields...)
	}
	if packet && !p.packet {
		p.packet = true
		p.own.Omit = append(p.own.Omit, idsout.PacketFields...)
	}
}

func (p *logPlan) apply(options *ids.Options) {
	options.Log = p.types
	options.AlertPayload, options.AlertPacket = p.payload, p.packet
}

// directory returns that of the logs, or "".
func (p *logPlan) directory() string {
	if p.configured != nil {
		return p.configured.Directory
	}
	return p.flags.directory
}

// open takes patience and warn for outlet.OpenSocket.
func (p *logPlan) open(patience context.Context, logs *idsout.Logs, stdout io.Writer, listing idsout.Listing, warn func(error)) error {
	switch {
	case p.flags.json:
		logs.Add(outlet.NewStream(stdout), p.own.EVE())
	case p.directory() == "":
		logs.Add(outlet.NewStream(stdout), p.own.Listing(listing))
	}
	switch {
	case p.configured != nil:
		return p.configured.Open(patience, logs, warn)
	case p.directory() != "":
		return logs.AddDirectory(p.directory(), p.own)
	}
	return nil
}
