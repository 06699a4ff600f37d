//go:build linux && amd64

package locate_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/pinspot/pinspot/locate"
)

func ExampleRun() {
	report, err := locate.Run(context.Background(), locate.Options{
		Command: []string{"sh", "-c", "exit 3"},
		Timeout: time.Minute,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, *report.ExitStatus, report.Cache.Source)
	for _, finding := range report.Findings {
		fmt.Printf("%s at %s:%d\n", finding.Kind, finding.File, finding.Line)
	}
	// Output: clean 3 simulated
}
