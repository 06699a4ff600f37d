package command

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
	"github.com/pinspot/pinspot/cmd/internal/scan"
)

func newStartScanCommand(a *access) *cobra.Command {
	var flags startFlags
	var patterns cli.PatternFlags
	var boundary scan.Boundary
	var crlf bool
	cmd := &cobra.Command{
		Use:   "scan (-e PATTERN | -f FILE | --ioc FILE | --db FILE)... --store STORE [flags] ARCHIVE...",
		Short: "Start a hunt for patterns or indicators",
		Long:  "Start a hunt whose results are those of 'pinspot scan --json', and print its id.",
		Example: `  pinspot-hunt start scan --ioc feed.csv --store /mnt/hunts /mnt/logs
  pinspot-hunt start scan --hex -f loop.hex --store s3://soc/hunts --wait s3://soc/builds`,
		RunE: func(cmd *cobra.Command, archives []string) error {
			if crlf && boundary == scan.Line {
				boundary = scan.CRLFLine
			}
			flags.order.Manifest.Kind, flags.order.Manifest.Boundary = folder.Scan, search.BoundaryNames[boundary]
			return flags.start(cmd, a, archives, func(warn func(error)) (func(io.Writer) error, error) {
				set, err := patterns.Load(warn)
				if err == nil && set.Len() == 0 {
					err = errors.New("the empty pattern has no matches to list")
				}
				return set.Write, err
			})
		},
	}
	patterns.Register(cmd.Flags())
	cli.RegisterBoundary(cmd.Flags(), &boundary)
	cmd.Flags().BoolVar(&crlf, "crlf", false, "with -x, a line may end in CRLF")
	cmd.Flags().BoolVar(&flags.order.Manifest.Raw, "raw", false, "neither decompress files nor convert them from UTF-16")
	cmd.Flags().BoolVar(&flags.order.Manifest.Deep, "deep", false, "open archives, compare the hashes and names of files, and read base64")
	cmd.Flags().BoolVarP(&flags.order.Manifest.Follow, "follow", "L", false, "follow the symbolic links that directories have when they are listed")
	flags.register(cmd.Flags())
	return cmd
}
