package cli

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

// A diagnosis is what the machine has of something, and how to get more of it.
type diagnosis struct{ found, advice string }

var doctorChecks = []struct {
	subject string
	examine func() diagnosis
}{
	{"system", examineSystem},
	{"vectors", examineVectors},
	{"gpu", examineGPU},
	{"counters", examineCounters},
}

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what this machine offers, and how to get what is missing",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var report strings.Builder
			for _, check := range doctorChecks {
				d, label := check.examine(), check.subject
				for line := range strings.Lines(d.found + "\n" + d.advice) {
					fmt.Fprintf(&report, "%-10s%s\n", label, strings.TrimSpace(line))
					label = ""
				}
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), safetext.Lines(report.String()))
			return err
		},
	}
}

func examineSystem() diagnosis {
	return diagnosis{found: fmt.Sprintf("%s/%s, %d threads", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))}
}

func examineVectors() diagnosis {
	d := diagnosis{found: match.VectorLevel()}
	if d.found == "portable" {
		d.advice = "The matcher is several times faster on x86-64 with AVX2 or AVX-512.\nIn a virtual machine, pass the host's CPU model through."
	}
	return d
}

func examineGPU() diagnosis {
	cards, err := gpu.Open()
	if err != nil {
		advice := "It needs an NVIDIA card (Volta or later) and driver 525 or later, but no CUDA toolkit.\nIn a container, pass the card in (docker run --gpus all)."
		if gpu.Installed() {
			advice = "The kernel has an NVIDIA driver. Check that nvidia-smi works, that libcuda.so.1 is of\nthe same version, and that CUDA_VISIBLE_DEVICES hides no card."
		}
		return diagnosis{"none: " + err.Error(), "Everything works without one. " + advice}
	}
	defer cards.Close() //nolint:errcheck // the verdict is in, and the process is about to end

	var names []string
	for _, card := range cards.List() {
		names = append(names, fmt.Sprintf("%s, %s", card.Name, humanize.Bytes(uint64(card.Memory))))
	}
	d := diagnosis{found: strings.Join(names, "\n")}
	if err := tryScan(cards); err != nil {
		d.advice = "A trial scan failed: " + err.Error()
	}
	return d
}

// tryScan shows that the driver accepts the kernels, and that they work.
func tryScan(cards *gpu.Cards) error {
	const want = 1000
	m, err := match.Compile([]match.Pattern{{Bytes: []byte("needle")}})
	if err != nil {
		return err
	}
	scanner, err := cards.Load(gpu.NewTables(m), gpu.Options{})
	if err != nil {
		return err
	}
	defer scanner.Close() //nolint:errcheck // as above
	found := 0
	err = scanner.Scan([][]byte{[]byte(strings.Repeat("hay, needle, hay", want))}, 1, func(matches []match.Match) bool {
		found += len(matches)
		return true
	})
	if err == nil && found != want {
		err = fmt.Errorf("%d matches instead of %d", found, want)
	}
	return err
}
