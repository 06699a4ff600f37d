package locate

import (
	"io"

	"github.com/pinspot/pinspot/locate/internal/saved"
	"github.com/pinspot/pinspot/locate/internal/view/textview"
	"github.com/pinspot/pinspot/locate/report"
)

// Report is the result of one analysis. Its strings come from the program, and are not to be trusted.
// Its Write method writes the JSON form. [report.Report] describes the fields and methods in full:
//
//	Verdict, Summary             the answer in one word, and its reason
//	Findings                     the loops to blame, gravest first
//	Partial, PartialReason       whether some of the program was not observed, and why
//	Warnings                     what else may have cost names or figures
//	Programs, Unread, Skimmed    how many programs static analysis judged, and what it left out
//	Cache, Sampling              the whole run's figures
//	Loops, Tree                  the costliest loops, and all functions and loops as they were nested
//	Schema, Engine               the version of the JSON form, and how the program was observed
//	Path, Command                the file that was read, or the program that ran
//	ExitStatus, Signal           how it ended
//	Seconds, Processes, Threads  how much was observed
type Report = report.Report

// Finding is a loop that attacks, or that misses the cache badly. Its IsAttack method tells which.
// [report.Finding] describes the fields and methods in full:
//
//	Kind        string           FlushReload, MissHotspot or another of those constants
//	Loop        report.Loop      embedded: Function, File, Line, Object, Address, CallPath, Misses and more
//	Evidence    []string         why the loop is of this kind, in whole sentences
//	InnocentReading string       what else it may be, where the evidence allows both readings
//	Calibration bool             it only learns how long a hit or a miss takes
//	Targets     []report.Target  the lines that it watches, or the data that it misses on
//	Advice      string           how a hotspot may be cured
//	Container   string           the file in which its object was packed or embedded
//	Member      string           the part of a static library or a core dump that holds it
//	FileOffset  report.Hex       where in its object the header of an attack loop lies
//	Signature   report.Bytes     distinctive bytes of an attack's code
//	SignatureSpansFunctions bool they run from one function into the next
//	Fragments   []report.Fragment pieces of that code, with wildcards
type Finding = report.Finding

// Node is a function or loop of a report's tree, in one context. [report.Node] describes the fields
// and methods in full:
//
//	Step                    embedded: Kind, Name, File, Line, Object, Address and more
//	Entries, Iterations     how often it started, and how often a loop's header ran
//	Counts, Self            Instructions, Misses and more: with all beneath it (embedded), and without
//	Recursive, Irreducible  whether it calls itself, or is a loop with several ways in
//	Findings                the indices of those that name it
//	Children, Omitted       what lies beneath it, heaviest first, and how many light ones were left out
type Node = report.Node

// Verdict is the answer in one word: [Attack], [CacheUnfriendly], [Clean], [Unknown] or [Suspicious].
type Verdict = report.Verdict

// The kinds of a [Finding] or an [Alert]. All but MissHotspot are attacks or halves of one, and later
// releases add more.
const (
	FlushReload = report.FlushReload
	FlushFlush  = report.FlushFlush
	PrimeProbe  = report.PrimeProbe
	EvictReload = report.EvictReload
	Hammer      = report.Hammer
	TimedLoad   = report.TimedLoad
	FlushOnly   = report.FlushOnly
	MissHotspot = report.MissHotspot
)

// The verdicts. Unknown means that the evidence cannot tell, and Suspicious that a loop has the
// shape of an attack, but never ran or has an innocent reading too.
const (
	Attack          = report.Attack
	CacheUnfriendly = report.CacheUnfriendly
	Clean           = report.Clean
	Unknown         = report.Unknown
	Suspicious      = report.Suspicious
)

// ReadReport reads the JSON of a report from this release or an earlier one.
func ReadReport(r io.Reader) (*Report, error) { return saved.Read(r) }

// WriteText writes a report for a terminal.
func WriteText(w io.Writer, r *Report, color bool) error { return textview.Write(w, r, color) }
