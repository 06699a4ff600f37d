package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/executables"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
	"github.com/pinspot/pinspot/ids"
)

func newStartDetectCommand(a *access) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ids [-S RULES]... --store STORE [flags] ARCHIVE...",
		Short: "Start a hunt that runs rules on captures",
		Long:  "Start a hunt whose results are those of 'pinspot ids --json' on each capture, and print its id.",
		Example: `  pinspot-hunt start ids -S new.rules --var HOME_NET=10.0.0.0/8 --store /mnt/hunts /mnt/captures
  pinspot-hunt start ids -c suricata.yaml --midstream --store s3://soc/hunts s3://soc/pcap/2026-03`,
	}
	var flags startFlags
	var skipBad bool
	loadRules := cli.RegisterRules(cmd.Flags())
	manifest := &flags.order.Manifest
	manifest.Kind = folder.Detect
	manifest.Follow = true
	cmd.Flags().BoolVar(&skipBad, "skip-bad-rules", false, "go on without the rules that do not load")
	cmd.Flags().BoolVar(&manifest.Midstream, "midstream", false, "pick up TCP connections whose handshake is not in their capture")
	cmd.Flags().StringSliceVar(&manifest.Log, "log", nil, "also keep records of these `TYPES`: "+strings.Join(ids.LogTypes(), ","))
	var inspection executables.Flags
	inspection.Register(cmd.Flags())
	flags.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, archives []string) (err error) {
		manifest.ExecutableMiB, err = inspection.MaxMiB()
		if err != nil {
			return err
		}
		return flags.start(cmd, a, archives, func(warn func(error)) (func(io.Writer) error, error) {
			rules, err := loadRules()
			if err != nil {
				return nil, err
			}
			return rules.Save, checkRules(rules, manifest, skipBad, warn)
		})
	}
	return cmd
}

// checkRules is stricter than ids, since a rule that is missed costs a whole hunt again.
func checkRules(rules *ids.Rules, manifest *folder.Manifest, skipBad bool, warn func(error)) error {
	if skipped := rules.Skipped(); len(skipped) > 0 {
		err := fmt.Errorf("%d of %d rules do not load, such as %w", len(skipped), len(skipped)+rules.Len(), skipped[0])
		if !skipBad {
			return fmt.Errorf("%w\n'pinspot rules check' shows each fault, and --skip-bad-rules hunts with the rest", err)
		}
		warn(err)
	}
	if origin := rules.Origin(); origin != "" {
		warn(fmt.Errorf("without -S, the rules are from %s", origin))
	}
	engine, err := ids.NewEngine(rules, search.DetectorOptions(manifest))
	if err != nil {
		return err
	}
	return engine.Close()
}
