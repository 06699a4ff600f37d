package main

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids"
)

var (
	contentOption = regexp.MustCompile(`[ (;]content:"((?:[^"\\]|\\.)*)"`)
	pcreOption    = regexp.MustCompile(`[ (;]pcre:!?"(/(?:[^"\\]|\\.)*/)(\w*)"`)
	spellings     = regexp.MustCompile(`\|[0-9a-fA-F ]*\||\\x[0-9a-fA-F]{2}|\\.`)
	literals      = regexp.MustCompile(`(?:\\x..|\\\W|[^\\()\[\]{}|*+?^$.])+`)
	bufferFlags   = regexp.MustCompile(`[^ismxAEG]`)
)

func readRules(path string) (rules []string, err error) {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "alert") {
			rules = append(rules, line)
		}
	}
	return rules, err
}

// unescape is near enough for words, in a content or in an expression.
func unescape(text string) string {
	return spellings.ReplaceAllStringFunc(text, func(spelling string) string {
		decoded, _ := hex.DecodeString(strings.NewReplacer("|", "", " ", "", `\x`, "").Replace(spelling))
		if len(decoded) == 0 {
			return spelling[1:]
		}
		return string(decoded)
	})
}

func contentsOf(rules []string) (contents []string) {
	for _, rule := range rules {
		for _, found := range contentOption.FindAllStringSubmatch(rule, -1) {
			contents = append(contents, unescape(found[1]))
		}
	}
	return contents
}

// An expression has a climber of its own, whose only rule tries it on each datagram.
type expression struct {
	rule, source string
	words        []string
	best         find
}

func (e *expression) climber(random *rand.Rand) (*climber, error) {
	rule := fmt.Sprintf(`alert udp any any -> any any (pcre:"%s"; noalert; sid:1;)`, e.source)
	engine, err := newEngine(ids.RuleOptions{Files: []ids.RuleFile{{Data: []byte(rule)}}})
	return &climber{mutator{random, e.words}, engine, cpuTime}, err
}

func expressionsOf(rules []string) (all []*expression) {
	ofClasses := []string{"a", "A", "0", " ", "\n", "/", ".", "%41", "a=", "&", "\r\n", "\x00", "\""}
	for _, rule := range rules {
		for _, found := range pcreOption.FindAllStringSubmatch(rule, -1) {
			e := &expression{rule: rule, source: found[1] + bufferFlags.ReplaceAllString(found[2], "")}
			for _, literal := range literals.FindAllString(strings.Trim(found[1], "/"), -1) {
				e.words = append(e.words, unescape(literal))
			}
			e.words = slices.Concat(e.words, contentsOf([]string{rule}), ofClasses)
			all = append(all, e)
		}
	}
	return all
}

// guess returns datagrams that start as the expression does, and go on with a few of its words over and over.
func (e *expression) guess(c *climber) script {
	const guesses, size = 12, 1000
	s := script{UDP: true, Port: 9, Rounds: 1, Segment: usualSegment}
	for range guesses {
		var unit []byte
		for range 1 + c.IntN(3) {
			unit = append(unit, c.word()...)
		}
		start := strings.Join(e.words[:c.IntN(min(len(e.words), 8))], "")
		s.Turns = append(s.Turns, join(text(start), repeat(size/len(unit)+1, string(unit))))
	}
	return s
}

// searchExpressions returns what was found for each of the slowest, put where all the rules will see it.
func searchExpressions(random *rand.Rand, rules []string, whole *ids.Engine) (finds []find) {
	const rankingSize, timeShare = 14_000, 10
	all := expressionsOf(rules)
	for _, e := range all {
		if c, err := e.climber(random); err == nil { // or else its rule is skipped too
			e.best = c.weigh(e.guess(c), rankingSize)
		}
	}
	slices.SortFunc(all, func(a, b *expression) int { return byCost(a.best, b.best) })
	inContext := climber{engine: whole, meter: cpuTime}
	for _, e := range all[:min(len(all), *expressions)] {
		c, _ := e.climber(random) // it has loaded before
		var seeds []script
		for _, turn := range e.best.Turns {
			seeds = append(seeds, script{UDP: true, Port: 9, Rounds: 1, Segment: usualSegment, Turns: []piece{turn}})
		}
		alone := c.climb(seeds, *climbTime/timeShare)
		var placed []find
		for _, s := range placements(join(text(strings.Join(contentsOf([]string{e.rule}), "")), alone.Turns[0])) {
			placed = append(placed, inContext.weigh(s, searchSize))
		}
		finds = append(finds, slices.MinFunc(placed, byCost))
	}
	return finds
}

func placements(p piece) []script {
	return []script{
		talk(80, join(text("GET /"), p, text(" HTTP/1.1\r\nHost: a\r\n\r\n")), text(ok+"Content-Length: 0\r\n\r\n")),
		talk(80, join(text("GET / HTTP/1.1\r\nUser-Agent: "), p, text("\r\n\r\n")), text(ok+"Content-Length: 0\r\n\r\n")),
		talk(80, join(text(post), wrap("length", p)), join(text(ok), wrap("length", p))),
		download("Content-Encoding: gzip\r\n", wrap("gzip", several(100, p))),
		talk(4444, p, p),
	}
}
