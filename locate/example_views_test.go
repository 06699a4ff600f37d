package locate_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/pinspot/pinspot/locate"
)

func ExampleInspect() {
	report, err := locate.Inspect(strings.NewReader("#!/bin/sh\n"), "download")
	switch {
	case errors.Is(err, locate.ErrNotELF):
		fmt.Println("no program")
	case err != nil:
		log.Fatal(err)
	default:
		fmt.Println(report.Verdict, report.Summary)
	}
	// Output: no program
}

func ExampleWriteFolded() {
	saved, err := os.ReadFile("testdata/reports/v1/trace-spy.json")
	if err != nil {
		log.Fatal(err)
	}
	report, err := locate.ReadReport(strings.NewReader(string(saved)))
	if err != nil {
		log.Fatal(err)
	}
	if err := locate.WriteFolded(os.Stdout, report, locate.ViewOptions{Metric: "flushes"}); err != nil {
		log.Fatal(err)
	}
	// Output: spy;_start;main;probe;probe [loop flush_reload.c:26];probe [loop flush_reload.c:27] 12000
}
