// Package sarif writes a report's findings in SARIF 2.1.0, the format that code scanning reads.
package sarif

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

// Write writes the report. Paths beneath root are written relative to it, as code scanning wants
// those of a repository.
func Write(w io.Writer, r *report.Report, root string) error {
	only := run{Tool: tool{Driver: driver{Name: "Pinspot", Rules: []rule{}}}, Results: []result{}}
	call := invocation{ExecutionSuccessful: !r.Partial}
	warnings := r.Warnings
	if r.Partial {
		warnings = append([]string{r.PartialReason}, warnings...)
	}
	for _, warning := range warnings {
		call.Notifications = append(call.Notifications, notification{Level: "warning", Message: plain(warning)})
	}
	only.Invocations = []invocation{call}

	rules := &only.Tool.Driver.Rules
	for i := range r.Findings {
		f := &r.Findings[i]
		index := slices.IndexFunc(*rules, func(known rule) bool { return known.ID == f.Kind })
		if index < 0 {
			index, *rules = len(*rules), append(*rules, ruleOf(f))
		}
		only.Results = append(only.Results, resultOf(f, index, r.Verdict, root))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(log{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []run{only}})
}

func ruleOf(f *report.Finding) rule {
	described := rule{
		ID: f.Kind, ShortDescription: plain(f.Title()), FullDescription: plain(f.Explanation()), Help: plain(f.Explanation()),
	}
	switch technique.Kind(f.Kind).Class() {
	case technique.Attack:
		described.Properties = properties{Tags: []string{"security"}, Severity: "7.0"}
	case technique.Performance:
		described.Properties = properties{Tags: []string{"performance"}}
	default:
		described.Properties = properties{Tags: []string{}}
	}
	return described
}

func resultOf(f *report.Finding, ruleIndex int, verdict report.Verdict, root string) result {
	level := "warning"
	if technique.Kind(f.Kind).Class() == technique.Performance {
		level = "note"
	} else if f.IsAttack() && verdict == report.Attack {
		level = "error"
	}
	sentences := slices.Concat([]string{f.Title() + " in " + f.Where() + "."}, f.Evidence, []string{f.Advice})
	binary := physical{Artifact: artifactOf(f.Object, root), Address: &address{Absolute: uint64(f.Address)}}
	// Lines and addresses shift from build to build, so they are no part of a finding's identity.
	identity := fmt.Appendf(nil, "%q%q%q", f.Kind, filepath.Base(f.Object), f.Function)
	found := result{
		RuleID: f.Kind, RuleIndex: ruleIndex, Level: level,
		Message:      plain(strings.TrimSpace(strings.Join(sentences, " "))),
		Locations:    []location{{Physical: binary, Logical: []logical{{Name: f.Function, Kind: "function"}}}},
		Fingerprints: map[string]string{"pinspotLoop/v1": fmt.Sprintf("%x", sha256.Sum256(identity))},
	}
	if f.Line > 0 {
		found.Locations[0].Physical = physical{Artifact: artifactOf(f.Path, root), Region: &region{StartLine: f.Line}}
		found.Related = []location{{Physical: binary}}
	}
	return found
}

func artifactOf(path, root string) artifact {
	if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
	}
	return artifact{URI: uri.String()}
}

// In a message, square brackets make a link and braces a placeholder.
var messageEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func plain(text string) message { return message{Text: messageEscapes.Replace(safetext.String(text))} }
