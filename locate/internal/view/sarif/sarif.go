// Package sarif writes a report in SARIF 2.1.0, the format that code scanning reads.
package sarif

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/report"
)

// Write writes the report. Paths beneath root are written relative to it, as code scanning wants
// those of a repository.
func Write(w io.Writer, r *report.Report, root string) error {
	b := builder{root: root, occurrences: map[string]int{}}
	b.run = run{Tool: tool{Driver: driver{Name: "Pinspot", Rules: []rule{}}}, Results: []result{}}
	b.run.Invocations = []invocation{invocationOf(r)}
	for i := range r.Findings {
		b.addFinding(&r.Findings[i], r.Verdict)
	}
	b.addUnknowns(r)

	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(log{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []run{b.run}})
}

func invocationOf(r *report.Report) invocation {
	call := invocation{ExecutionSuccessful: !r.Partial}
	warnings := r.Warnings
	if r.Partial {
		warnings = append([]string{r.PartialReason}, warnings...)
	}
	for _, warning := range warnings {
		call.Notifications = append(call.Notifications, notification{Level: "warning", Message: plain(warning)})
	}
	return call
}

type builder struct {
	run         run
	root        string
	occurrences map[string]int // of each identity
}

// add files a result under its rule. GitHub follows a result from run to run by one fingerprint
// alone, and folds those of a file that share it, so each is numbered.
func (b *builder) add(kind rule, found result, identity string) {
	rules := &b.run.Tool.Driver.Rules
	found.RuleID = kind.ID
	found.RuleIndex = slices.IndexFunc(*rules, func(known rule) bool { return known.ID == kind.ID })
	if found.RuleIndex < 0 {
		found.RuleIndex = len(*rules)
		*rules = append(*rules, kind)
	}
	inFile := identity + found.Locations[0].Physical.Artifact.URI
	b.occurrences[inFile]++
	found.Fingerprints.LineHash = fmt.Sprintf("%.16s:%d", identity, b.occurrences[inFile])
	b.run.Results = append(b.run.Results, found)
}

// wholeFile is the place of what has no line, since GitHub requires one.
func (b *builder) wholeFile(path string) physical { return b.lineOf(path, 1) }

func (b *builder) lineOf(path string, line int) physical {
	relative, err := filepath.Rel(b.root, path)
	if err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
	}
	return physical{Artifact: artifact{URI: uri.String()}, Region: region{StartLine: line}}
}

// In a message, square brackets make a link and braces a placeholder.
var messageEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func plain(text string) message { return message{Text: messageEscapes.Replace(safetext.String(text))} }
