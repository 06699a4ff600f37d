// Costsearch looks for the captures that cost the detector most, and holds pinspot ids to its bounds on them.
//
// It climbs from seeds for each parser, guided by CPU time and by memory for each byte of traffic, and does the same
// for the slowest regular expressions of the rules. What it finds is then tried at full size, in a process of its own
// under GNU time.
//
//	go run ./bench/ids/costsearch -rules emerging-all.rules
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime/debug"
	"time"

	"github.com/pinspot/pinspot/ids"
)

var (
	rulesPath   = flag.String("rules", "", "a `FILE` of rules, not compressed")
	program     = flag.String("pinspot", "bin/pinspot", "the `PROGRAM` to try")
	out         = flag.String("out", "bench/out/costly", "the `DIR` for what is found")
	only        = flag.String("only", "", "search only where the name matches `REGEXP`")
	climbTime   = flag.Duration("time", 20*time.Second, "how long to climb for each parser and each cost")
	expressions = flag.Int("expressions", 100, "how many of the slowest expressions to climb for, each for a tenth of that time")
	seed        = flag.Uint64("seed", 1, "of the mutations")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(*out, 0o750); err != nil {
		return err
	}
	rules, err := readRules(*rulesPath)
	if err != nil {
		return err
	}
	engine, err := newEngine(ids.RuleOptions{Paths: []string{*rulesPath}})
	if err != nil {
		return err
	}
	judge, err := newJudge()
	if err != nil {
		return err
	}
	debug.SetGCPercent(-1)
	random := rand.New(rand.NewPCG(*seed, 0))
	words := append(contentsOf(rules), syntax...)
	for _, target := range parserSeeds() {
		for _, cost := range []measure{cpuTime, allocation} {
			name := target.name + "-" + cost.name
			if wanted.MatchString(name) {
				c := climber{mutator{random, words}, engine, cost}
				judge.try(name, c.climb(target.scripts, *climbTime))
			}
		}
	}
	if wanted.MatchString("expressions") {
		judge.tryWorst("expression", searchExpressions(random, rules, engine))
	}
	if judge.failures > 0 {
		return errors.Join(judge.err, fmt.Errorf("%d captures cost more than they may", judge.failures))
	}
	return judge.err
}

func newEngine(options ids.RuleOptions) (*ids.Engine, error) {
	rules, err := ids.LoadRules(options)
	if err != nil {
		return nil, err
	}
	return ids.NewEngine(rules, ids.Options{Workers: 1})
}
