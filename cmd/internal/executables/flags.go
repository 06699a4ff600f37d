package executables

import (
	"fmt"

	"github.com/spf13/pflag"
)

const defaultMiB, largestMiB = 32, 128

// Flags say whether to inspect executables, and up to what size.
type Flags struct {
	inspect bool
	maxMiB  int
}

// Register adds the flags to a command's.
func (f *Flags) Register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.inspect, "inspect-executables", false,
		"look for the shape of a cache attack in the programs that HTTP, SMTP, FTP or SMB carries; none is run")
	flags.IntVar(&f.maxMiB, "max-executable-mib", defaultMiB, "inspect files of up to `N` MiB, and count larger ones")
}

// MaxMiB returns the size for Hook, which is 0 unless inspection was asked for.
func (f *Flags) MaxMiB() (int, error) {
	if err := checkSize(f.maxMiB); err != nil {
		return 0, err
	}
	if !f.inspect {
		return 0, nil
	}
	return f.maxMiB, nil
}

func checkSize(maxMiB int) error {
	if maxMiB < 1 || maxMiB > largestMiB {
		return fmt.Errorf("--max-executable-mib must be from 1 to %d", largestMiB)
	}
	return nil
}
