package released

import (
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt/command"
)

func TestFlags(t *testing.T) {
	t.Setenv("PINSPOT_HUNT_STORE", "$PINSPOT_HUNT_STORE") // it is a default
	today := describePrograms(cli.NewRootCommand(), command.NewRootCommand())
	hold(t, "flags.txt", func(facts) facts { return today })
}

func describePrograms(roots ...*cobra.Command) facts {
	list := facts{}
	for _, root := range roots {
		root.InitDefaultVersionFlag()
		root.InitDefaultCompletionCmd()
		describeCommand(list, root)
	}
	return list
}

func describeCommand(list facts, cmd *cobra.Command) {
	list.add(cmd.CommandPath(), "command")
	for _, alias := range cmd.Aliases {
		list.add(cmd.CommandPath(), "also %s", alias)
	}
	describeFlag := func(flag *pflag.Flag) {
		subject := cmd.CommandPath() + " --" + flag.Name
		value := "takes a value"
		if flag.NoOptDefVal != "" {
			value = "alone means " + flag.NoOptDefVal
		}
		list.add(subject, "%s, default %q, %s", flag.Value.Type(), flag.DefValue, value)
		if flag.Shorthand != "" {
			list.add(subject, "also -%s", flag.Shorthand)
		}
	}
	cmd.LocalFlags().VisitAll(describeFlag)
	cmd.InheritedFlags().VisitAll(describeFlag)
	for _, sub := range cmd.Commands() {
		describeCommand(list, sub)
	}
}

func TestChangesOfFlags(t *testing.T) {
	release := describePrograms(cli.NewRootCommand())
	for _, c := range []struct {
		name, lost string
		change     func(scan *cobra.Command)
	}{
		{"a new flag", "", func(scan *cobra.Command) { scan.Flags().Bool("newer", false, "") }},
		{"no command", "pinspot scan", func(scan *cobra.Command) { scan.Root().RemoveCommand(scan) }},
		{"no flags", "pinspot scan --glob", (*cobra.Command).ResetFlags},
		{"no shorthand", "pinspot scan --glob", func(scan *cobra.Command) { scan.Flag("glob").Shorthand = "" }},
		{"another default", "pinspot scan --raw", func(scan *cobra.Command) { scan.Flag("raw").DefValue = "true" }},
	} {
		root := cli.NewRootCommand()
		scan, _, err := root.Find([]string{"scan"})
		if err != nil {
			t.Fatal(err)
		}
		c.change(scan)
		wantLost(t, c.name, release, describePrograms(root), c.lost)
	}
}
