package specimen

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"testing"
)

// Specimen is a program, the truth about it, and where an engine falls short of that.
type Specimen struct {
	Source  string
	Defines string // macros, separated by spaces
	Case    string // the function to run, in a program that holds many

	// Kind is that of the one attack, or else of the first finding. A look-alike without one need
	// only be no attack.
	Kind string
	// With a Function, which holds the loop, the rest is checked too.
	Function string
	Marker   string // the comment on the loop's line, if not "the loop"
	Target   string // the symbol that it watches or misses on, if there is one
	Pattern  string // of a hotspot, as the report words it

	Lines      int    // how many it watches, unless 0
	IsShared   bool   // other processes can map them
	Library    string // the macro that makes the source a library, to link it with
	LongRounds string // the argument that outlasts sampling, if the usual one does not
	// RunLevel, unless empty, is the one level at which it is traced and sampled, to save time.
	RunLevel string

	Exceptions []Exception
}

// Engine is a way of observing, as reports name it.
type Engine string

// The engines.
const (
	Trace  Engine = "trace"
	Sample Engine = "sample"
	Static Engine = "static"
)

// Outcome is how an engine falls short.
type Outcome uint8

// The outcomes.
const (
	Right     Outcome = iota
	Misses            // it finds no attack
	Reports           // it finds the attacks in Got, which are not the truth
	Suspects          // it finds the attacks in Got, and gives an innocent reading of each
	SomeLines         // it finds the attack, and perhaps not all of its lines
	NotRun            // the program cannot be observed in this way, or must not be
)

// Exception is a known shortfall of one engine. It fails the test once it no longer holds.
type Exception struct {
	Engine  Engine
	Level   string // "-O0" or "-O2", or both if empty
	Outcome Outcome
	Got     string // kinds in alphabetical order, separated by spaces
	// ByChance means that it depends on the machine or the samples, so that the truth or nothing may come out too.
	ByChance bool
	Why      string
}

// Name tells the specimen from the others.
func (s Specimen) Name() string {
	return strings.Join(slices.Concat([]string{path.Base(s.Source)}, strings.Fields(s.Defines), strings.Fields(s.Case)), ",")
}

// Attack returns the kind of attack that the specimen is, or "".
func (s Specimen) Attack() string {
	if s.Kind == hotspot {
		return ""
	}
	return s.Kind
}

// Levels returns the levels of optimisation at which it is built. Go has only one.
func (s Specimen) Levels() []string {
	if path.Ext(s.Source) == "" {
		return []string{"-O2"}
	}
	return []string{"-O0", "-O2"}
}

// ExceptionFor returns how an engine falls short on one build. Its outcome is Right if it does not.
func (s Specimen) ExceptionFor(engine Engine, level string) Exception {
	for _, e := range s.Exceptions {
		if e.Engine == engine && cmp.Or(e.Level, level) == level {
			return e
		}
	}
	return Exception{}
}

// Args returns the arguments of a short run.
func (s Specimen) Args() []string { return strings.Fields(s.Case) }

// LongArgs returns those of a run that outlasts sampling, given the usual number of rounds for that.
func (s Specimen) LongArgs(usual string) []string {
	return append(s.Args(), cmp.Or(s.LongRounds, usual))
}

// Build compiles the specimen and returns the program's path.
func (s Specimen) Build(t testing.TB, flags ...string) string {
	t.Helper()
	flags = slices.Clone(flags)
	for define := range strings.FieldsSeq(s.Defines) {
		if feature, ok := cpuFeatures[define]; ok {
			NeedsCPU(t, feature)
		}
		flags = append(flags, "-D"+define)
	}
	if s.Case != "" {
		flags = append(flags, "-rdynamic")
	}
	if s.Library != "" {
		flags = append(flags, Build(t, s.Source, "-O2", "-D"+s.Library, "-shared", "-fPIC"))
	}
	return Build(t, s.Source, flags...)
}

var cpuFeatures = map[string]string{"USE_CLFLUSHOPT": "clflushopt", "USE_CLWB": "clwb"}

// Line returns the line of the loop that the first finding must name.
func (s Specimen) Line(t testing.TB) int {
	t.Helper()
	return Line(t, s.Source, cmp.Or(s.Marker, "the loop"))
}

// The rest makes the rows of the catalogue short.

func (s Specimen) except(exceptions ...Exception) Specimen {
	s.Exceptions = exceptions
	return s
}

func misses(engine Engine, why string) Exception {
	return Exception{Engine: engine, Outcome: Misses, Why: why}
}

func reports(engine Engine, kinds, why string) Exception {
	return Exception{Engine: engine, Outcome: Reports, Got: kinds, Why: why}
}

func suspects(engine Engine, kinds, why string) Exception {
	return Exception{Engine: engine, Outcome: Suspects, Got: kinds, Why: why}
}

func someLines(engine Engine, why string) Exception {
	return Exception{Engine: engine, Outcome: SomeLines, Why: why}
}

func notRun(engine Engine, why string) Exception {
	return Exception{Engine: engine, Outcome: NotRun, Why: why}
}

func (e Exception) at(level string) Exception {
	e.Level = level
	return e
}

func (e Exception) byChance() Exception {
	e.ByChance = true
	return e
}
