package gpu_test

import (
	"fmt"
	"log"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

// This scans on the GPU if there is one, and gives the same answer if there is not.
func Example() {
	m, err := match.Compile([]match.Pattern{{Bytes: []byte("evil.example"), IgnoreCase: true}})
	if err != nil {
		log.Fatal(err)
	}
	packets := [][]byte{[]byte("Host: good.example"), []byte("Host: EVIL.example")}
	show := func(matches []match.Match) bool {
		for _, found := range matches {
			fmt.Println("packet", found.Buffer, "at", found.Start)
		}
		return true
	}

	if err := scanOnGPU(m, packets, show); err != nil {
		m.ScanBatch(packets, show)
	}
	// Output: packet 1 at 6
}

// scanOnGPU fails only before it has delivered anything, since OnFailure lets a scan outlive its card.
func scanOnGPU(m *match.Matcher, buffers [][]byte, handle match.Handler) error {
	cards, err := gpu.Open()
	if err != nil {
		return err
	}
	defer logClose(cards.Close)
	scanner, err := cards.Load(gpu.NewTables(m), gpu.Options{OnFailure: func(err error) { log.Print(err) }})
	if err != nil {
		return err
	}
	defer logClose(scanner.Close)
	return scanner.Scan(buffers, 1, handle)
}

func logClose(closer func() error) {
	if err := closer(); err != nil {
		log.Print(err)
	}
}
