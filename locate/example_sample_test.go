package locate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/pinspot/pinspot/locate"
)

func ExampleRun_process() {
	report, err := locate.Run(context.Background(), locate.Options{Engine: locate.Sample, PID: 4242, Duration: 5 * time.Second})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, report.Summary)
}

func ExampleReadPerfData() {
	file, err := os.Open("perf.data")
	if err != nil {
		log.Fatal(err)
	}
	report, err := locate.ReadPerfData(context.Background(), file, locate.PerfDataOptions{SymFS: "binaries"})
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range report.Sampling.Objects {
		fmt.Println(object.Samples, object.Object)
	}
}

func ExampleWatch() {
	_, err := locate.Watch(context.Background(), locate.WatchOptions{PIDs: []int{4242}}, func(alert *locate.Alert) error {
		_, err := fmt.Printf("%s in process %d, at %v\n", alert.Kind, alert.PID, alert.Loop.Location)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
}
