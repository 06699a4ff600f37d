package cli

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/ids"
)

func newRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Check Suricata and Snort rules, and learn why one did not fire",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newRulesCheckCommand(), newRulesExplainCommand())
	return cmd
}

func newRulesCheckCommand() *cobra.Command {
	var flags ruleFlags
	var color term.Color
	cmd := &cobra.Command{
		Use:   "check RULES...",
		Short: "Show each fault in rule files",
		Long: `Load rules as 'pinspot ids' would. Show why each skipped rule was skipped, and warn of rules that
can never fire, have no usable fast pattern, or have what looks like a slip.
The exit status is 0 if all rules load, and 2 if not.`,
		Example: `  pinspot rules check local.rules
  pinspot rules check -c /etc/suricata/suricata.yaml emerging.rules.tar.gz`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			flags.options.Paths = append(flags.options.Paths, paths...)
			if len(flags.options.Paths) == 0 && flags.options.Config == "" {
				return errors.New("name the rules to check")
			}
			return checkRules(cmd, &flags, idsout.Painter(color.Enabled(cmd.OutOrStdout())))
		},
	}
	flags.register(cmd.Flags())
	cmd.Flags().Var(&color, "color", "when to use colour: auto, always or never")
	return cmd
}

func checkRules(cmd *cobra.Command, flags *ruleFlags, painter idsout.Painter) error {
	var loaded, notes int
	var unmet string
	var skipped, warnings []ids.Fault
	rules, err := flags.load(cmd.ErrOrStderr())
	if none, ok := errors.AsType[*ids.NoRulesError](err); ok && len(none.Skipped) > 0 {
		skipped = none.Skipped
	} else if err != nil {
		return err
	} else {
		loaded, skipped, warnings = rules.Len(), rules.Skipped(), rules.Warnings()
		notes, unmet = len(rules.Notes()), describeUnmet(rules)
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	for _, warning := range warnings {
		painter.PrintWarning(out, warning)
	}
	for _, fault := range skipped {
		painter.PrintError(out, fault)
	}
	fmt.Fprintf(out, "%s loaded, %d skipped%s, %s\n", idsout.Count(loaded, "rule"), len(skipped), unmet, idsout.Count(len(warnings)+notes, "warning"))
	if err := out.Flush(); err != nil || len(skipped) == 0 {
		return err
	}
	return exitTrouble
}

func newRulesExplainCommand() *cobra.Command {
	var flags ruleFlags
	var captures captureFlags
	var sid uint32
	var color term.Color
	cmd := &cobra.Command{
		Use:   "explain --sid N -S RULES -r CAPTURE",
		Short: "Say why a rule did or did not fire on a capture",
		Long: `Follow one rule through a capture. Say which of its options failed on which packet, or that
nothing reached it and why. The other rules run too, since they may set its flowbits.`,
		Example:               `  pinspot rules explain --sid 1000001 -S local.rules -r attack.pcap`,
		Args:                  cobra.NoArgs,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("sid") || len(captures.paths) == 0 {
				return errors.New("name the rule with --sid and the capture with -r")
			}
			rules, err := flags.load(cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			options := ids.Options{Midstream: captures.midstream, Warn: captures.warnTo(cmd.ErrOrStderr())}
			explanation, err := ids.Explain(rules, sid, options, func(engine *ids.Engine, handle ids.Handler) (ids.Stats, error) {
				return captures.read(cmd.Context(), engine, cmd.InOrStdin(), handle)
			})
			printOmissions(cmd.ErrOrStderr(), &captures.passedOver, captureRemedies)
			if err != nil && (explanation == nil || explanation.Stats.Packets == 0) {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			idsout.Painter(color.Enabled(cmd.OutOrStdout())).PrintExplanation(out, explanation)
			return errors.Join(err, out.Flush())
		},
	}
	cmd.Flags().Uint32Var(&sid, "sid", 0, "explain the rule with sid `N`")
	captures.register(cmd.Flags())
	flags.register(cmd.Flags())
	cmd.Flags().Var(&color, "color", "when to use colour: auto, always or never")
	return cmd
}
