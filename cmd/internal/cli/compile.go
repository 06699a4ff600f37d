package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
)

func newCompileCommand() *cobra.Command {
	var patterns PatternFlags
	var output string
	cmd := &cobra.Command{
		Use:   "compile (-f FILE | --ioc FILE)... [--hex] [-i] -o FILE",
		Short: "Save patterns as a database that opens without compiling",
		Long: `Compile patterns and indicators once, for 'pinspot scan --db'. The database keeps their ids,
labels, letter case and boundaries. It replaces an older one atomically.`,
		Example: `  pinspot compile --ioc feed.csv -f words.txt -o hunt.db
  pinspot scan --db hunt.db /var/log`,
		Args:                  cobra.NoArgs,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkDatabaseName(output, patterns.sources); err != nil {
				return err
			}
			set, err := patterns.Load(warnTo(cmd.ErrOrStderr()))
			if err != nil {
				return err
			}
			return set.Save(output)
		},
	}
	cmd.Flags().SortFlags = false
	patterns.Register(cmd.Flags())
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the database to `FILE`")
	return cmd
}

func checkDatabaseName(name string, sources []patternset.Source) error {
	if name == "" || name == "-" {
		return errors.New("name the database to write with -o FILE")
	}
	target, _ := os.Stat(name) // nil, and the same as no file, if it is new
	for _, source := range sources {
		if list, _ := os.Stat(source.Value); source.Kind.IsList() && os.SameFile(list, target) {
			return fmt.Errorf("%s: the database would replace its own list", name)
		}
	}
	return nil
}
