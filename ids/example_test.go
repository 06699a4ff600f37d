package ids_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pinspot/pinspot/ids"
)

func Example() {
	rules, err := ids.LoadRules(ids.RuleOptions{Paths: []string{"../examples/ids/local.rules"}})
	if err != nil {
		log.Fatal(err)
	}
	engine, err := ids.NewEngine(rules, ids.Options{})
	if err != nil {
		log.Fatal(err)
	}
	stats, err := engine.ReadFiles(context.Background(), []string{"../examples/ids/break-in.pcap"}, func(e *ids.Event) error {
		fmt.Printf("%s: %s from %s, in %s at %d\n", e.Alert.Message, e.AppProtocol, e.Source.Addr(), e.Alert.Buffer, e.Alert.Offset)
		return nil
	})
	fmt.Println(stats.Packets, "packets", err, engine.Close())
	// Output:
	// Download with a path in its name: http from 203.0.113.66, in http.uri at 0
	// Lookup under bad.example: dns from 10.0.0.8, in dns.query at 4
	// TLS to bad.example: tls from 10.0.0.8, in tls.sni at 5
	// 33 packets <nil> <nil>
}

func ExampleRules_Skipped() {
	rules, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "local.rules", Data: []byte(`
		alert tcp any any -> any any (content:"good"; sid:1;)
		alert tcp any any -> any any (content:"long"; depth:2; sid:2;)`)}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, fault := range rules.Skipped() {
		fmt.Printf("%v (at %s)\n", fault, fault.Text[fault.Start:fault.End])
	}
	// Output: local.rules:3: depth is 2, but the content has 4 bytes (at depth:2)
}
