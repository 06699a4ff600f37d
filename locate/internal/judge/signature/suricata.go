package signature

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/report"
)

// Rules are numbered in the range that Snort and Suricata leave for local ones.
const firstSID, sidCount = 1_000_000, 900_000

const ruleFormat = `alert tcp any any -> any any (msg:"%s"; flow:established; file.data; %sclasstype:misc-attack; sid:%d; rev:1;)`

// WriteRules writes a rule for each attack loop, which fires on a file that holds its code.
func WriteRules(w io.Writer, r *report.Report) error {
	taken := map[uint32]bool{}
	rule := func(f *report.Finding, code []report.Fragment) string {
		var options strings.Builder
		var sum uint32
		for _, fragment := range code {
			writeContents(&options, fragment)
			sum = crc32.Update(sum, crc32.IEEETable, fragment.Code)
		}
		// The number follows from the bytes, so that rules from separate runs can share a file.
		sid := sum % sidCount
		for taken[sid] && len(taken) < sidCount {
			sid = (sid + 1) % sidCount
		}
		taken[sid] = true
		return fmt.Sprintf(ruleFormat, message(f), &options, firstSID+sid)
	}
	return format{"#", cheapestCode, rule}.write(w, r)
}

// cheapestCode prefers one content, which costs a detector least, and matches wherever it cuts a file.
func cheapestCode(f *report.Finding) []report.Fragment {
	if len(f.Signature) == 0 || f.SignatureSpansFunctions {
		return fullestCode(f)
	}
	return plainCode(f)
}

// A content is bytes of a fragment without a wildcard.
type content struct {
	at   int
	code []byte
}

// writeContents puts the longest content of a fragment first, and pins each other to the one before. A
// short first one would match so often that a detector gave up before it reached the loop.
func writeContents(w io.Writer, fragment report.Fragment) {
	var contents []content
	at := 0
	for stretch := range bytes.SplitSeq(fragment.Mask, []byte{wildcard}) {
		if len(stretch) > 0 {
			contents = append(contents, content{at, fragment.Code[at:][:len(stretch)]})
		}
		at += len(stretch) + 1
	}
	longest := slices.MaxFunc(contents, func(a, b content) int { return cmp.Compare(len(a.code), len(b.code)) })
	fmt.Fprintf(w, `content:"|% X|"; `, longest.code)
	previous := longest
	for _, c := range contents {
		if c.at != longest.at {
			distance := c.at - previous.at - len(previous.code)
			fmt.Fprintf(w, `content:"|% X|"; distance:%d; within:%d; `, c.code, distance, len(c.code))
			previous = c
		}
	}
}

var unsafeInMessage = regexp.MustCompile(`[^A-Za-z0-9_.:+ -]`)

func message(f *report.Finding) string {
	const maxMessage = 200
	text := unsafeInMessage.ReplaceAllString("PINSPOT "+f.Title()+" loop of "+f.Function, "_")
	return text[:min(len(text), maxMessage)]
}
