// Package ruleset loads rules from files, directories and archives, with the configuration that goes
// with them: variables, classes and thresholds.
package ruleset

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/dataset"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/internal/input"
)

// updatedRules is where suricata-update writes.
const updatedRules = "/var/lib/suricata/rules/suricata.rules"

//go:embed starter.rules
var starterRules string

// StarterName is the file name of the built-in rules.
const StarterName = "starter.rules"

// A File is the content of a rule file or of an archive of them, compressed or not.
type File struct {
	Name string
	Data []byte
}

// Options say what to load.
type Options struct {
	Paths          []string
	Files          []File
	Variables      map[string]string
	Config         string            // suricata.yaml
	Settings       map[string]string // over those of Config
	Classification string
	Thresholds     string
	ListFolders    []string
}

// A Set is the result of loading.
type Set struct {
	Rules    []*rule.Rule  // in the order of their files
	Skipped  []*rule.Fault // one for each rule that was refused
	Unmet    []*rule.Fault // likewise, for those that say they are for another engine
	Warnings []*rule.Fault
	Origin   string // where the rules came from, if the options did not say
	Settings setting.Values
	Notes    []string // on the configuration

	PassedOver []input.Omission

	sources   sources
	classes   classes
	variables *rule.Variables
}

// sources are all that a Set is made from, once the files have been read.
type sources struct {
	rules, classes, thresholds []text
	variables, settings        map[string]string
	lists                      *shelf
	sets                       setsConfig
	reputation                 []savedFile
}

// Load fails if a file cannot be read or the configuration is wrong. Bad rules are only skipped.
func Load(options Options) (*Set, error) {
	c := config{variables: map[string]string{}, settings: map[string]string{}}
	if options.Config != "" {
		if err := c.read(options.Config); err != nil {
			return nil, err
		}
	}
	ofFile := maps.Clone(c.variables)
	if err := c.override(options.Settings); err != nil {
		return nil, err
	}
	maps.Copy(c.variables, options.Variables)

	if err := checkFolders(options.ListFolders); err != nil {
		return nil, err
	}
	files := collection{homes: map[string]home{}}
	origin, err := files.gather(options, &c)
	if err != nil {
		return nil, err
	}
	s := sources{rules: files.texts, variables: c.variables, settings: c.settings}
	s.lists = newShelf(slices.Concat(options.ListFolders, c.listFolders()), files.homes)
	if err := c.readSets(s.lists); err != nil {
		return nil, err
	}
	s.sets = c.sets
	s.reputation, err = c.readReputation(s.lists)
	if err != nil {
		return nil, err
	}
	s.classes, err = appendFile(files.classes, cmp.Or(options.Classification, c.classification))
	if err != nil {
		return nil, err
	}
	s.thresholds, err = appendFile(nil, cmp.Or(options.Thresholds, c.thresholds))
	if err != nil {
		return nil, err
	}
	set, err := s.load(origin)
	if err != nil {
		return nil, err
	}
	s.lists.homes = nil // which hold whole archives
	set.PassedOver = slices.DeleteFunc(files.passedOver, s.lists.wasRead)
	set.Notes = append(c.notes, set.Notes...)
	set.noteUnusedVariables(ofFile)
	set.noteHarmfulVariables()
	return set, nil
}

func (s sources) load(origin string) (*Set, error) {
	variables, err := rule.NewVariables(stockVariables(), s.variables)
	if err != nil {
		return nil, err
	}
	known := stockClasses()
	for _, file := range s.classes {
		if err := eachLine(file.name, file.content, known.addLine); err != nil {
			return nil, err
		}
	}
	settings, err := parseSettings(s.settings)
	if err != nil {
		return nil, err
	}
	set := &Set{Origin: origin, Settings: settings, sources: s, classes: known, variables: variables}
	lists := &library{shelf: s.lists, configured: s.reputation, reputations: map[string]*dataset.Reputation{}}
	set.parse(s.rules, rule.Parser{Variables: variables, Classes: known, Lists: lists})
	set.Notes = slices.Sorted(slices.Values(lists.notes))
	set.dropDuplicates()
	faults := rule.ExpandGroups(set.Rules)
	set.refuse(func(r *rule.Rule) *rule.Fault { return faults[r] })
	if err := set.linkSets(); err != nil {
		return nil, err
	}
	for _, file := range s.thresholds {
		if err := set.applyThresholds(file, variables); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// gather reads the rule files that the options name, or else the first that there are by default.
func (files *collection) gather(options Options, c *config) (origin string, err error) {
	paths := options.Paths
	switch _, missing := os.Stat(updatedRules); {
	case len(paths)+len(options.Files) > 0:
	case len(c.ruleFiles) > 0:
		paths, origin = c.rulePaths(), "the rule-files of "+options.Config
	case missing == nil:
		paths, origin = []string{updatedRules}, updatedRules
	default:
		files.texts, origin = []text{{StarterName, starterRules}}, "the built-in starter set"
	}
	for _, path := range paths {
		if err := files.addPath(path); err != nil {
			return "", err
		}
	}
	for _, file := range options.Files {
		if err := files.add(file.Name, bytes.NewReader(file.Data)); err != nil {
			return "", err
		}
	}
	return origin, nil
}

// parse shares the rules out among the cores.
func (s *Set) parse(texts []text, template rule.Parser) {
	type job struct {
		source  rule.Source
		dialect func() rule.Dialect
		rule    *rule.Rule
		fault   *rule.Fault
	}
	var jobs []job
	for _, t := range texts {
		sources := slices.Collect(rule.Split(t.name, t.content))
		dialect := sync.OnceValue(func() rule.Dialect { return rule.DialectOf(sources) })
		jobs = slices.Grow(jobs, len(sources))
		for _, source := range sources {
			jobs = append(jobs, job{source: source, dialect: dialect})
		}
	}
	var running sync.WaitGroup
	for part := range slices.Chunk(jobs, len(jobs)/runtime.GOMAXPROCS(0)+1) {
		running.Go(func() {
			parser := template
			for i := range part {
				parser.Dialect = part[i].dialect
				part[i].rule, part[i].fault = parser.Parse(part[i].source)
			}
		})
	}
	running.Wait()
	for _, j := range jobs {
		switch {
		case j.fault == nil:
			s.Rules = append(s.Rules, j.rule)
		case j.fault.IsUnmet:
			s.Unmet = append(s.Unmet, j.fault)
		default:
			s.Skipped = append(s.Skipped, j.fault)
		}
	}
}

// refuse skips the rules in which a check finds a fault.
func (s *Set) refuse(check func(*rule.Rule) *rule.Fault) {
	s.Rules = slices.DeleteFunc(s.Rules, func(r *rule.Rule) bool {
		fault := check(r)
		if fault != nil {
			s.Skipped = append(s.Skipped, fault)
		}
		return fault != nil
	})
}

// dropDuplicates keeps, of the rules with one id, the first with the highest revision.
func (s *Set) dropDuplicates() {
	best := make(map[rule.ID]*rule.Rule, len(s.Rules))
	for _, r := range s.Rules {
		if other := best[r.ID]; other == nil || r.Rev > other.Rev {
			best[r.ID] = r
		}
	}
	s.refuse(func(r *rule.Rule) *rule.Fault {
		kept := best[r.ID]
		if kept == r {
			return nil
		}
		message := fmt.Sprintf("sid %d is taken by the rule at %s:%d", r.SID, kept.File, kept.Line)
		return &rule.Fault{Source: r.Source, Extent: r.ExtentOf("sid"), Message: message}
	})
}
