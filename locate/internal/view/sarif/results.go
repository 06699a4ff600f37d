package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/view/remark"
	"github.com/pinspot/pinspot/locate/report"
)

// GitHub calls these scores high and medium.
const attackSeverity, halfSeverity = "7.0", "4.0"

func (b *builder) addFinding(f *report.Finding, verdict report.Verdict) {
	binary := b.wholeFile(cmp.Or(f.Container, f.Object))
	binary.Address = &address{Absolute: uint64(f.Address)}
	// Lines and addresses shift from build to build, so they are no part of a finding's identity.
	identity := identityOf(f.Kind, filepath.Base(f.Object)+f.Member, f.Function)
	found := result{
		Level:        levelOf(f, verdict),
		Message:      plain(describe(f)),
		Locations:    []location{{Physical: binary, Logical: []logical{{Name: f.Function, Kind: "function"}}}},
		Fingerprints: fingerprints{Loop: identity},
	}
	if f.Line > 0 {
		found.Locations[0].Physical = b.lineOf(f.Path, f.Line)
		found.Related = []location{{Physical: binary}}
	}
	b.add(ruleOf(f), found, identity)
}

func identityOf(kind, object, function string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q", kind, object, function)))
}

func ruleOf(f *report.Finding) rule {
	described := newRule(f.Kind, f.Title(), f.Explanation())
	kind := technique.Kind(f.Kind)
	switch {
	case kind.IsHalf():
		described.Properties = properties{Tags: []string{"security"}, Severity: halfSeverity}
	case kind.Class() == technique.Attack:
		described.Properties = properties{Tags: []string{"security"}, Severity: attackSeverity}
	case kind.Class() == technique.Performance:
		described.Properties = properties{Tags: []string{"performance"}}
	}
	return described
}

func newRule(id, title, explanation string) rule {
	return rule{
		ID: id, ShortDescription: plain(title), FullDescription: plain(explanation), Help: plain(explanation),
		Properties: properties{Tags: []string{}},
	}
}

func levelOf(f *report.Finding, verdict report.Verdict) string {
	switch {
	case technique.Kind(f.Kind).Class() == technique.Performance:
		return "note"
	case f.IsAttack() && f.InnocentReading == "" && verdict == report.Attack:
		return "error"
	}
	return "warning"
}

func describe(f *report.Finding) string {
	sentences := []string{f.Title() + " in " + f.Where() + remark.InBrackets(f) + "."}
	if f.Container != "" {
		sentences = append(sentences, "It lies in "+f.Object+".")
	}
	sentences = slices.Concat(sentences, f.Evidence)
	if f.InnocentReading != "" {
		sentences = append(sentences, "Innocent reading: "+f.InnocentReading)
	}
	return strings.TrimSpace(strings.Join(append(sentences, f.Advice), " "))
}

var unknownRule = newRule(string(report.Unknown), "Not judged",
	"Pinspot could not judge all of this file or run, so it may hold a cache attack that was not reported.")

// addUnknowns makes results of what was not judged, since gates look at nothing else.
func (b *builder) addUnknowns(r *report.Report) {
	for _, part := range r.Unread {
		b.addUnknown(cmp.Or(part.Container, part.Name), part.Name, part.String())
	}
	if len(r.Unread) > 0 {
		return
	}
	subject := r.Path
	if len(r.Command) > 0 {
		subject = r.Command[0]
	}
	switch {
	case r.Partial:
		b.addUnknown(subject, subject, r.PartialReason)
	case r.Verdict == report.Unknown:
		b.addUnknown(subject, subject, r.Summary)
	}
}

func (b *builder) addUnknown(path, name, why string) {
	found := result{Level: "warning", Message: plain("Not judged: " + why + "."), Locations: []location{{Physical: b.wholeFile(path)}}}
	b.add(unknownRule, found, identityOf(unknownRule.ID, filepath.Base(name), ""))
}
