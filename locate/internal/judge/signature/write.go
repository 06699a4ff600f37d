package signature

import (
	"bytes"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

// A format is a way to write the code of findings.
type format struct {
	commentMark string
	// codeOf returns what it can use of a finding, or nothing.
	codeOf func(*report.Finding) []report.Fragment
	entry  func(*report.Finding, []report.Fragment) string
}

// WritePatterns writes a line of hex for each attack loop, in the form that scan --hex reads.
func WritePatterns(w io.Writer, r *report.Report) error {
	line := func(f *report.Finding, _ []report.Fragment) string {
		caveat := ""
		if f.SignatureSpansFunctions {
			caveat = "# These bytes span several functions, and miss a copy in which those lie apart.\n"
		}
		return fmt.Sprintf("%s%x", caveat, []byte(f.Signature))
	}
	return format{"#", plainCode, line}.write(w, r)
}

// plainCode returns a finding's signature as one fragment, if it has one.
func plainCode(f *report.Finding) []report.Fragment {
	if len(f.Signature) == 0 {
		return nil
	}
	return []report.Fragment{{Code: f.Signature, Mask: bytes.Repeat([]byte{exact}, len(f.Signature))}}
}

// fullestCode returns the fragments, or the signature of a report that is older than they are.
func fullestCode(f *report.Finding) []report.Fragment {
	if len(f.Fragments) == 0 {
		return plainCode(f)
	}
	return f.Fragments
}

func (f format) write(w io.Writer, r *report.Report) error {
	var text bytes.Buffer
	// A backslash at the end would continue the comment of a rule file into the next line.
	comment := func(words string) { fmt.Fprintf(&text, "%s %s.\n", f.commentMark, safetext.String(words)) }
	written := map[string]bool{}
	for i := range r.Findings {
		finding := &r.Findings[i]
		code := f.codeOf(finding)
		if len(code) == 0 {
			continue
		}
		err := check(code)
		if err != nil {
			return fmt.Errorf("finding %d: %w", i+1, err)
		}
		comment(finding.Title() + " in " + finding.Where() + " of " + finding.Object)
		key := identity(code)
		if !written[key] {
			fmt.Fprintln(&text, f.entry(finding, code))
		}
		written[key] = true
	}
	for _, gap := range gaps(r, f.codeOf) {
		comment(gap)
	}
	_, err := text.WriteTo(w)
	return err
}

// check refuses fragments, of a report that was edited or damaged, from which no rule can be made.
func check(code []report.Fragment) error {
	for i, fragment := range code {
		mask := fragment.Mask
		isOfWholeBytes := bytes.Count(mask, []byte{exact})+bytes.Count(mask, []byte{wildcard}) == len(mask)
		if len(mask) == 0 || len(mask) != len(fragment.Code) || !isOfWholeBytes || mask[0] != exact || mask[len(mask)-1] != exact {
			return fmt.Errorf("the mask of fragment %d must have 00 or ff for each byte of its code, and ff at both ends", i+1)
		}
	}
	return nil
}

// identity is the same for code that matches the same files.
func identity(code []report.Fragment) (text string) {
	for _, fragment := range code {
		text += hexWithWildcards(fragment) + "\n"
	}
	return text
}

// PatternGaps says why a report gives no line of hex, or fewer than it has attack loops.
func PatternGaps(r *report.Report) []string { return gaps(r, plainCode) }

// RuleGaps says the same of rules, which have wildcards.
func RuleGaps(r *report.Report) []string { return gaps(r, fullestCode) }

func gaps(r *report.Report, codeOf func(*report.Finding) []report.Fragment) (gaps []string) {
	mayAttack := false
	for i := range r.Findings {
		f := &r.Findings[i]
		class := technique.Kind(f.Kind).Class()
		if class != technique.Attack && class != technique.Unknown {
			continue
		}
		mayAttack = true
		switch {
		case len(codeOf(f)) > 0:
		case len(f.Fragments) > 0:
			gaps = append(gaps, "no signature: "+f.Where()+" has no distinctive bytes in one run, but --yara-rule and --rule cover it")
		case class == technique.Unknown:
			gaps = append(gaps, "no signature: "+f.Where()+" is of a kind that this release does not know")
		default:
			gaps = append(gaps, "no signature: "+f.Where()+" has no distinctive bytes")
		}
	}
	if !mayAttack {
		return []string{"no signature: no loop attacks"}
	}
	return gaps
}
