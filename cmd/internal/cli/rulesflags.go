package cli

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/safetext"
)

// ruleFlags say which rules to load.
type ruleFlags struct {
	options        ids.RuleOptions
	vars, settings []string
}

func (f *ruleFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringArrayVarP(&f.options.Paths, "rules", "S", nil, "load the `RULES` in a file, a directory, a .gz or a .tar.gz")
	flags.StringArrayVar(&f.vars, "var", nil, "set an address or port variable: `NAME=VALUE`")
	flags.StringVarP(&f.options.Config, "config", "c", "", "take variables, rule files and settings from a suricata.yaml `FILE`")
	flags.StringArrayVar(&f.settings, "set", nil, "set a depth, limit, timeout or memory cap by its key in suricata.yaml: `KEY=VALUE`")
	flags.StringVar(&f.options.Classification, "classification", "", "read classes from a classification.config `FILE`")
	flags.StringVar(&f.options.Thresholds, "thresholds", "", "read thresholds and suppressions from a threshold.config `FILE`")
	flags.StringArrayVar(&f.options.ListFolders, "lists", nil, "let rules read lists, such as datasets, from `DIR` as well as from beside their file")
}

func parseAssignments(flag, form string, list []string) (map[string]string, error) {
	values := map[string]string{}
	for _, assignment := range list {
		name, value, ok := strings.Cut(assignment, "=")
		name = strings.TrimPrefix(strings.TrimSpace(name), "$")
		if !ok || name == "" {
			return nil, fmt.Errorf("%s takes %s, not %q", flag, form, assignment)
		}
		values[name] = value
	}
	return values, nil
}

// load tells stderr of the files that it passes over, and of what is amiss in the configuration.
func (f *ruleFlags) load(stderr io.Writer) (_ *ids.Rules, err error) {
	options := f.options
	options.Vars, err = parseAssignments("--var", "NAME=VALUE", f.vars)
	if err != nil {
		return nil, err
	}
	options.Settings, err = parseAssignments("--set", "KEY=VALUE", f.settings)
	if err != nil {
		return nil, err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(200)) // most of what loading allocates stays
	rules, err := ids.LoadRules(options)
	if err != nil {
		return nil, err
	}
	var passedOver input.Ledger
	for _, omission := range rules.PassedOver() {
		passedOver.Add(omission.Name, omission.Cause)
	}
	printOmissions(stderr, &passedOver, ruleRemedies)
	for _, note := range rules.Notes() {
		fmt.Fprintln(stderr, "warning:", safetext.String(note))
	}
	return rules, nil
}

// reportLoaded says how many rules are in force, and why the first few of the others are not.
func reportLoaded(w io.Writer, rules *ids.Rules) {
	const shown = 3
	skipped := rules.Skipped()
	line := idsout.Count(rules.Len(), "rule") + " loaded"
	if rules.Origin() != "" {
		line += " from " + safetext.String(rules.Origin())
	}
	if len(skipped) > 0 {
		line += fmt.Sprintf(", %d skipped ('pinspot rules check' shows each fault)", len(skipped))
	}
	fmt.Fprintln(w, line+describeUnmet(rules))
	for _, fault := range skipped[:min(len(skipped), shown)] {
		fmt.Fprintf(w, "  %.200s\n", safetext.String(fault.Error()))
	}
}

func describeUnmet(rules *ids.Rules) string {
	if unmet := len(rules.Unmet()); unmet > 0 {
		return fmt.Sprintf(", %d left out by 'requires'", unmet)
	}
	return ""
}

// RegisterRules adds the flags that say which rules to load, and returns what loads them.
func RegisterRules(flags *pflag.FlagSet) (load func() (*ids.Rules, error)) {
	var f ruleFlags
	f.register(flags)
	return func() (*ids.Rules, error) { return f.load(os.Stderr) }
}
