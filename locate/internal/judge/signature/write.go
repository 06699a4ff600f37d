package signature

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

// Rules are numbered in the range that Snort and Suricata leave for local ones.
const firstSID, sidCount = 1_000_000, 900_000

const ruleFormat = `alert tcp any any -> any any (msg:"%s"; flow:established; file.data; content:"|% X|"; ` +
	`classtype:misc-attack; sid:%d; rev:1;)`

// WritePatterns writes a line of hex for each attack loop, in the form that scan --hex reads.
func WritePatterns(w io.Writer, r *report.Report) error {
	return write(w, r, func(f *report.Finding) string { return fmt.Sprintf("%x", []byte(f.Signature)) })
}

// WriteRules writes a rule for each attack loop, which fires on a file that holds its bytes.
func WriteRules(w io.Writer, r *report.Report) error {
	taken := map[uint32]bool{}
	return write(w, r, func(f *report.Finding) string {
		// The number follows from the bytes, so that rules from separate runs can share a file.
		sid := crc32.ChecksumIEEE(f.Signature) % sidCount
		for taken[sid] && len(taken) < sidCount {
			sid = (sid + 1) % sidCount
		}
		taken[sid] = true
		return fmt.Sprintf(ruleFormat, message(f), []byte(f.Signature), firstSID+sid)
	})
}

var unsafeInMessage = regexp.MustCompile(`[^A-Za-z0-9_.:+ -]`)

func message(f *report.Finding) string {
	const maxMessage = 200
	text := unsafeInMessage.ReplaceAllString("PINSPOT "+f.Title()+" loop of "+f.Function, "_")
	return text[:min(len(text), maxMessage)]
}

func write(w io.Writer, r *report.Report, line func(*report.Finding) string) error {
	var text bytes.Buffer
	// A backslash would continue the comment of a rule file into the next line.
	comment := func(words string) { fmt.Fprintf(&text, "# %s.\n", safetext.String(words)) }
	written := map[string]bool{}
	for i := range r.Findings {
		if f := &r.Findings[i]; len(f.Signature) > 0 {
			comment(f.Title() + " in " + f.Where() + " of " + f.Object)
			if !written[string(f.Signature)] {
				fmt.Fprintln(&text, line(f))
			}
			written[string(f.Signature)] = true
		}
	}
	for _, gap := range Gaps(r) {
		comment(gap)
	}
	_, err := text.WriteTo(w)
	return err
}

// Gaps says why a report gives no signature, or fewer than it has attack loops.
func Gaps(r *report.Report) (gaps []string) {
	mayAttack := false
	for _, f := range r.Findings {
		switch technique.Kind(f.Kind).Class() {
		case technique.Attack:
			mayAttack = true
			if len(f.Signature) == 0 {
				gaps = append(gaps, "no signature: "+f.Where()+" has no distinctive bytes")
			}
		case technique.Unknown:
			mayAttack = true
			if len(f.Signature) == 0 {
				gaps = append(gaps, "no signature: "+f.Where()+" is of a kind that this release does not know")
			}
		}
	}
	if !mayAttack {
		return []string{"no signature: no loop attacks"}
	}
	return gaps
}
