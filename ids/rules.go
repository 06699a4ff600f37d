package ids

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/ruleset"
)

// RuleOptions say which rules to load.
//
// Without Paths and Files, the rules are those that Config names, or else the file that suricata-update
// maintains, or else a small built-in set.
type RuleOptions struct {
	// Paths are rule files, tar archives (either may be compressed) and directories.
	Paths []string

	// Files are rule files or archives that are already in memory.
	Files []RuleFile

	// Vars sets address and port variables, such as HOME_NET, over those of Config and Suricata's stock ones.
	Vars map[string]string

	// Settings are depths, limits, timeouts and caps on memory, by their keys in suricata.yaml, such as
	// "stream.reassembly.depth". They override those of Config. An [Engine] keeps those of the rules that it was made with.
	Settings map[string]string

	// Config, Classification and Thresholds are the paths of a suricata.yaml, a classification.config and
	// a threshold.config. All are optional; the last two replace those that Config names.
	Config, Classification, Thresholds string

	// ListFolders are where rules may read lists, such as datasets, beyond the folder or the archive of their
	// own file and the default-rule-path of Config. They can read no other file.
	ListFolders []string
}

// A RuleFile is the name and the content of a file.
type RuleFile struct {
	Name string
	Data []byte
}

// Rules are compiled rules. They never change, and any number of engines may share them.
type Rules struct {
	set     *ruleset.Set
	program *detect.Program
}

// A Fault is why a rule was skipped, or a warning about it.
type Fault struct {
	File       string
	Line       int    // where the rule starts
	Text       string // the rule, on one line
	Start, End int    // the bytes of Text that are at fault
	Message    string
}

func (f Fault) Error() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message) }

// A NoRulesError is the error of [LoadRules] when not one rule could be loaded.
type NoRulesError struct {
	Skipped    []Fault
	PassedOver []Omission
}

func (e *NoRulesError) Error() string {
	switch {
	case len(e.Skipped) > 0:
		return fmt.Sprintf("no rule was loaded (%d skipped); the first fault is %s", len(e.Skipped), e.Skipped[0])
	case len(e.PassedOver) > 0:
		first := e.PassedOver[0]
		return fmt.Sprintf("no rule was loaded (%d passed over); the first is %s: %v", len(e.PassedOver), first.Name, first.Cause)
	}
	return "no rule was loaded: there are only comments and blank lines"
}

// LoadRules parses and compiles rules in the dialects of Suricata, Snort 2 and Snort 3. A rule that cannot
// be honoured in full is left out: see [Rules.Skipped].
func LoadRules(options RuleOptions) (*Rules, error) {
	inner := ruleset.Options{
		Paths: options.Paths, Variables: options.Vars, Settings: options.Settings, ListFolders: options.ListFolders,
		Config: options.Config, Classification: options.Classification, Thresholds: options.Thresholds,
	}
	for _, file := range options.Files {
		inner.Files = append(inner.Files, ruleset.File(file))
	}
	set, err := ruleset.Load(inner)
	if err != nil {
		return nil, err
	}
	return compileRules(set)
}

func compileRules(set *ruleset.Set) (*Rules, error) {
	if len(set.Rules) == 0 {
		return nil, &NoRulesError{faults(slices.Concat(set.Skipped, set.Unmet)), omissions(set.PassedOver)}
	}
	program, err := detect.Compile(set.Rules)
	if err != nil {
		return nil, errors.Join(errors.New("cannot compile the prefilter"), err)
	}
	return &Rules{set, program}, nil
}

// Len returns the number of rules that were loaded.
func (r *Rules) Len() int { return len(r.set.Rules) }

// Origin says, in words, where the rules came from if the options named none. Otherwise it is empty.
func (r *Rules) Origin() string { return r.set.Origin }

// Skipped returns a fault for each rule that was left out.
func (r *Rules) Skipped() []Fault { return faults(r.set.Skipped) }

// Unmet returns the rules that were left out because they say, with requires, that they are for another engine.
// That is no fault, and they are not among those of [Rules.Skipped].
func (r *Rules) Unmet() []Fault { return faults(r.set.Unmet) }

// PassedOver returns the entries of directories and archives that were not read.
func (r *Rules) PassedOver() []Omission { return omissions(r.set.PassedOver) }

// Notes returns what is amiss in the configuration, in words: settings that are ignored, variables that
// nothing uses, those for which many rules were skipped, and entries of lists that cannot be read.
func (r *Rules) Notes() []string { return slices.Clone(r.set.Notes) }

// Warnings returns remarks on what was loaded: rules without a usable fast pattern, those that can never fire or
// have what looks like a slip, and lines of threshold.config without an effect.
func (r *Rules) Warnings() []Fault {
	var warnings []*rule.Fault
	for _, loaded := range r.set.Rules {
		if advice := detect.Advice(loaded); advice != "" {
			warnings = append(warnings, &rule.Fault{Source: loaded.Source, Extent: loaded.ExtentOf("pcre"), Message: advice})
		}
	}
	return faults(slices.Concat(warnings, r.set.Doubts(), r.set.Warnings))
}

func faults(inner []*rule.Fault) (list []Fault) {
	for _, f := range inner {
		list = append(list, Fault{f.File, f.Line, f.Text, f.Start, f.End, f.Message})
	}
	return list
}
