package cli

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate"
)

// executableFlags wire the detector's file hook to the static locator.
type executableFlags struct {
	inspect bool
	maxMiB  int
}

const maxExecutableMiB = 128

func (f *executableFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.inspect, "inspect-executables", false, "look for the shape of a cache attack in ELF files that HTTP carries; none is run")
	flags.IntVar(&f.maxMiB, "max-executable-mib", 32, "inspect files of up to `N` MiB, and count larger ones")
}

// hook returns nil unless inspection was asked for. It tells warn of each file that was not judged whole.
func (f *executableFlags) hook(warn func(error)) (*ids.FileHook, error) {
	if f.maxMiB < 1 || f.maxMiB > maxExecutableMiB {
		return nil, fmt.Errorf("--max-executable-mib must be from 1 to %d", maxExecutableMiB)
	}
	if !f.inspect {
		return nil, nil
	}
	return &ids.FileHook{
		Wants:   func(head []byte) bool { return bytes.HasPrefix(head, []byte(elf.ELFMAG)) },
		MaxSize: f.maxMiB << 20,
		Inspect: func(_ context.Context, file *ids.File) (alerts []ids.Alert) {
			report, err := locate.Inspect(bytes.NewReader(file.Data), file.Name)
			if err == nil && report.Partial {
				err = errors.New(file.Name + ": " + report.PartialReason)
			}
			if err != nil {
				warn(fmt.Errorf("an ELF file from %v was not judged in full: %s", file.Event.Source, safetext.String(err.Error())))
			}
			if report != nil {
				for i := range report.Findings {
					alerts = append(alerts, alertOf(&report.Findings[i]))
				}
			}
			return alerts
		},
	}, nil
}

// RegisterExecutables adds the flags of the file hook. The function that it returns gives the size in
// MiB up to which executables are to be inspected, or 0.
func RegisterExecutables(flags *pflag.FlagSet) (maxMiB func() (int, error)) {
	var f executableFlags
	f.register(flags)
	return func() (int, error) {
		if hook, err := f.hook(nil); hook == nil {
			return 0, err
		}
		return f.maxMiB, nil
	}
}

// ExecutableHook returns the file hook for a size from RegisterExecutables.
func ExecutableHook(maxMiB int, warn func(error)) (*ids.FileHook, error) {
	return (&executableFlags{inspect: true, maxMiB: maxMiB}).hook(warn)
}

var executableSIDs = map[string]uint32{
	"flush+reload": 9_200_001,
	"flush+flush":  9_200_002,
	"prime+probe":  9_200_003,
	"evict+reload": 9_200_004,
	"hammer":       9_200_005,
}

func alertOf(f *locate.Finding) ids.Alert {
	alert := ids.Alert{
		SID: executableSIDs[f.Kind], Rev: 1, Priority: 2, Category: "Cache side-channel attack",
		Message:  "PINSPOT executable with the shape of " + f.Title(),
		Metadata: map[string][]string{"kind": {f.Kind}, "function": {f.Function}, "address": {f.Address.String()}},
		Buffer:   "file.data", Offset: int64(f.FileOffset),
		Excerpt: fmt.Sprintf("the loop at %v in %s", f.Address, f.Function),
	}
	if f.Line > 0 {
		alert.Metadata["source"] = []string{f.File + ":" + strconv.Itoa(f.Line)}
	}
	if len(f.Signature) > 0 {
		alert.Metadata["signature"] = []string{fmt.Sprintf("%x", []byte(f.Signature))}
	}
	return alert
}
