package match_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/pinspot/pinspot/match"
)

func Example() {
	m, err := match.Compile([]match.Pattern{
		{Bytes: []byte("evil.example"), IgnoreCase: true},
		{Bytes: []byte("example")},
	})
	if err != nil {
		log.Fatal(err)
	}
	for found := range m.All([]byte("GET http://EVIL.example/")) {
		fmt.Println(found.Pattern, found.Start, found.End)
	}
	// Output:
	// 0 11 23
	// 1 16 23
}

func ExampleMatcher_ScanBatch() {
	m, err := match.Compile([]match.Pattern{{Bytes: []byte("cmd.exe")}})
	if err != nil {
		log.Fatal(err)
	}
	packets := [][]byte{[]byte("run cmd"), []byte(".exe"), []byte("run cmd.exe")}
	m.ScanBatch(packets, func(matches []match.Match) bool {
		for _, found := range matches {
			fmt.Println("packet", found.Buffer, "offset", found.Start)
		}
		return true
	})
	// Output: packet 2 offset 4
}

func ExampleStream() {
	m, err := match.Compile([]match.Pattern{{Bytes: []byte("cmd.exe")}})
	if err != nil {
		log.Fatal(err)
	}
	stream := m.NewStream()
	for _, piece := range []string{"run cmd", ".exe"} {
		stream.Scan([]byte(piece), func(matches []match.Match) bool {
			fmt.Println(matches[0].Start, matches[0].End)
			return true
		})
	}
	// Output: 4 11
}

func ExampleRead() {
	m, err := match.Compile([]match.Pattern{{Bytes: []byte("cmd.exe")}})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if _, err := m.WriteTo(&file); err != nil {
		log.Fatal(err)
	}
	opened, err := match.Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", opened.Pattern(0).Bytes)
	// Output: cmd.exe
}
