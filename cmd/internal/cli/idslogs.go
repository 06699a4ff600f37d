package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/cmd/internal/idsout/outlet"
	"github.com/pinspot/pinspot/cmd/internal/idsout/outputs"
	"github.com/pinspot/pinspot/cmd/internal/idsout/page"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/internal/yamlconfig"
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

// planLogs also adds to the rules' settings.
func planLogs(flags *idsFlags, stderr io.Writer) (*logPlan, error) {
	f := &flags.logs
	p := &logPlan{flags: f, types: slices.Clone(f.types), payload: f.alertPayload, packet: f.alertPayload}
	var forcedHashes []string
	if f.fromConfig {
		if err := p.readConfig(&flags.rules, stderr); err != nil {
			return nil, err
		}
		forcedHashes = p.configured.Hashes
	}
	if flags.html != "" {
		p.alsoMake(page.Types, true, false)
	}
	wantsHashes := flags.html != "" || len(forcedHashes) > 0
	if wantsHashes && setUnlessGiven(&flags.rules, idsout.HashSetting, "yes") {
		p.hideHashes(hashesOfEvidence(&flags.evidence), forcedHashes)
	}
	return p, nil
}

func (p *logPlan) readConfig(rules *ruleFlags, stderr io.Writer) (err error) {
	switch {
	case rules.options.Config == "":
		return errors.New("--outputs takes the logs from a suricata.yaml: name it with -c")
	case len(p.flags.types) > 0 && !p.flags.json:
		return errors.New("with --outputs each log has the types that the -c file gives it: --log is then only for --json")
	}
	options := outputs.Options{Directory: p.flags.directory, AlertPayload: p.flags.alertPayload, Types: ids.LogTypes()}
	p.configured, err = outputs.Read(rules.options.Config, options)
	if err != nil {
		return err
	}
	for _, warning := range p.configured.Warnings {
		fmt.Fprintln(stderr, "warning:", safetext.String(warning))
	}
	for _, key := range slices.Sorted(maps.Keys(p.configured.Settings)) {
		setUnlessGiven(rules, key, p.configured.Settings[key])
	}
	p.alsoMake(p.configured.Types, p.configured.Payload, p.configured.Packet)
	return nil
}

// setUnlessGiven yields to the -c file, and to --set, where the start of a key may be left out.
func setUnlessGiven(rules *ruleFlags, key, value string) (isSet bool) {
	normal := func(key string) string { return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", "-") }
	isGiven := slices.ContainsFunc(rules.settings, func(assignment string) bool {
		given, _, _ := strings.Cut(assignment, "=")
		return strings.HasSuffix("."+key, "."+normal(given))
	})
	if rules.options.Config != "" {
		visit := func(given string, _ []string) { isGiven = isGiven || normal(given) == key }
		_ = yamlconfig.Walk(rules.options.Config, visit) // loading the rules reports that
	}
	if !isGiven {
		rules.settings = append(rules.settings, key+"="+value)
	}
	return !isGiven
}

// hashesOfEvidence returns those that may be logged for the sake of other flags.
func hashesOfEvidence(evidence *evidenceFlags) []string {
	switch {
	case len(evidence.indicators.Feeds) > 0:
		return idsout.Hashes
	case evidence.extract != "":
		return []string{"sha256"}
	}
	return nil
}

// hideHashes leaves all logs the usual ones, and those of the -c file also the forced ones.
func (p *logPlan) hideHashes(usual, forced []string) {
	for _, hash := range idsout.Hashes {
		if slices.Contains(usual, hash) {
			continue
		}
		p.own.Omit = append(p.own.Omit, idsout.HashFields(hash)...)
		if p.configured != nil && !slices.Contains(forced, hash) {
			p.configured.Omit(idsout.HashFields(hash))
		}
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
