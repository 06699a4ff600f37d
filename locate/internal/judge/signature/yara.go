package signature

import (
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/report"
)

// WriteYARA writes a rule for each attack loop, which matches whatever holds all of its fragments.
func WriteYARA(w io.Writer, r *report.Report) error {
	return format{"//", fullestCode, yaraRule}.write(w, r)
}

func yaraRule(f *report.Finding, code []report.Fragment) string {
	var rule strings.Builder
	fmt.Fprintf(&rule, "rule %s\n{\n    meta:\n", ruleName(f, code))
	for _, field := range []struct{ name, value string }{
		{"description", f.Title() + " in " + f.Where()},
		{"kind", f.Kind},
		{"function", f.Function},
		{"file", f.Object},
		{"innocent_reading", f.InnocentReading},
	} {
		if field.value != "" {
			fmt.Fprintf(&rule, "        %s = %s\n", field.name, quoted(field.value))
		}
	}
	if f.Calibration {
		rule.WriteString("        calibration = true\n")
	}
	rule.WriteString("    strings:\n")
	for i, fragment := range code {
		if fragment.Function != "" {
			fmt.Fprintf(&rule, "        // in %s\n", quoted(fragment.Function))
		}
		fmt.Fprintf(&rule, "        $code%d = {\n", i+1)
		const bytesPerLine, charactersPerByte = 32, 3
		for line := range slices.Chunk([]byte(hexWithWildcards(fragment)), bytesPerLine*charactersPerByte) {
			fmt.Fprintf(&rule, "            %s\n", strings.TrimSpace(string(line)))
		}
		rule.WriteString("        }\n")
	}
	rule.WriteString("    condition:\n        all of them\n}\n")
	return rule.String()
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// ruleName ends in a hash of the code, so that rules from separate runs can share a file.
func ruleName(f *report.Finding, code []report.Fragment) string {
	const maxWords, hashSize = 100, 6 // YARA allows 128 characters
	words := unsafeInName.ReplaceAllString("pinspot_"+f.Kind+"_"+f.Function, "_")
	words = strings.TrimSuffix(words[:min(len(words), maxWords)], "_")
	hash := sha256.Sum256([]byte(identity(code)))
	return fmt.Sprintf("%s_%x", words, hash[:hashSize])
}

// quoted returns text as a string of YARA's, in printable ASCII.
func quoted(text string) string {
	const maxText = 2000 // YARA's strings end at 8 KiB
	text = safetext.String(text)
	if len(text) > maxText {
		text = text[:maxText] + "..."
	}
	var escaped strings.Builder
	for _, b := range []byte(text) {
		switch {
		case b == '"', b == '\\':
			escaped.Write([]byte{'\\', b})
		case b < ' ', b > '~':
			fmt.Fprintf(&escaped, `\x%02x`, b)
		default:
			escaped.WriteByte(b)
		}
	}
	return `"` + escaped.String() + `"`
}

// hexWithWildcards returns two characters and a space for each byte.
func hexWithWildcards(fragment report.Fragment) string {
	var text strings.Builder
	for i, b := range fragment.Code {
		if fragment.Mask[i] == wildcard {
			text.WriteString("?? ")
		} else {
			fmt.Fprintf(&text, "%02X ", b)
		}
	}
	return text.String()
}
