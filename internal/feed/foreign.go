package feed

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
)

// notFeed is the error of a file of another kind. It holds no name or place, so that a directory's
// files can be counted by it.
type notFeed string

func (e notFeed) Error() string { return string(e) }

const (
	errNotText  notFeed = "not a text file: save it as CSV or as text, in UTF-8"
	errDatabase notFeed = "a Pinspot database, which --ioc does not read: give it with --db"
	errCapture  notFeed = "a packet capture, which --ioc does not read: `pinspot ids` reads captures"
	errProgram  notFeed = "a program, which --ioc does not read: `pinspot locate --static` reads programs"
	errDocument notFeed = "a document, which --ioc does not read: save its indicators as text or as CSV"
	errYARA     notFeed = "YARA rules, which --ioc does not read: `yara` does"
	errRules    notFeed = "Snort or Suricata rules, which --ioc does not read: `pinspot ids -S` does"
	errSigma    notFeed = "a Sigma rule, which --ioc does not read: `sigma convert` makes a query of it"
	errHTML     notFeed = "an HTML page, and no feed: the download may have failed, or need the address of the raw file"
	errStatus   notFeed = "a web server's error message, and no feed: the download has failed"
	errPointer  notFeed = "a Git LFS pointer, and no feed: `git lfs pull` fetches the file"
)

// binaryMagics are looked at only in a file that is not text.
var binaryMagics = []struct {
	refusal notFeed
	magics  []string
}{
	{errDatabase, []string{"PINSPOT\x00"}},
	{errCapture, []string{"\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d", "\n\r\r\n"}},
	{errProgram, []string{"\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe"}},
	{errYARA, []string{"YARA"}},
	{errDocument, []string{"\xd0\xcf\x11\xe0"}},
}

func refuseBinary(text []byte) error {
	if hasPrefix(text, "%PDF-", `{\rtf`) {
		return errDocument
	}
	if bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for _, kind := range binaryMagics {
		if hasPrefix(text, kind.magics...) {
			return kind.refusal
		}
	}
	format := input.Identify(text)
	if format != nil {
		return notFeed("in the " + format.Name() + " format, which --ioc does not open: unpack it first")
	}
	return errNotText
}

var (
	// Only the opening counts, since a table or an event may quote a whole rule.
	yaraOpening = lazily(`^(?:\s|//.*\n|/\*(?s:.*?)\*/)*` +
		`(?:(?:import|include)\s+"|(?:(?:private|global)\s+)*rule\s+\w+\s*(?::[\w\s]*)?(?://.*\s*|/\*(?s:.*?)\*/\s*)*\{)`)
	idsRule    = lazily(`^(?:alert|drop|sdrop|block|reject\w*|pass|log)\s+[\w-]+\s+(?:\(|.*(?:->|<>).*(?:\(|\\$))`)
	yamlKey    = lazily(`^(?:---|[\w-]+:(?:\s|$))`)
	htmlTag    = lazily(`(?i)^<(?:!doctype html|html|head|body|title|h1)\b`)
	httpStatus = lazily(`^(?:HTTP/[\d.]+ )?[45]\d\d:? [A-Za-z ]+$`)
)

func refuseText(name string, text []byte, lines sample) error {
	if len(lines) == 0 {
		return nil
	}
	first := lines[0]
	switch {
	case hasPrefix(first, "/*", "import", "include", "rule", "private", "global") && yaraOpening().Match(text):
		return errYARA
	case hasPrefix(first, "/*") && strings.HasPrefix(extension(name), "yar"):
		return errYARA // all of whose rules are in a comment
	case idsRule().Match(first) || lines.mostly(idsRule().Match) && !lines.hasHeader():
		return errRules
	case yamlKey().Match(first) && bytes.Contains(text, []byte("\ndetection:")):
		return errSigma
	case first[0] == '<' && slices.ContainsFunc(lines, htmlTag().Match):
		return errHTML
	case len(lines) == 1 && httpStatus().Match(first):
		return errStatus
	case hasPrefix(first, "version https://git-lfs"):
		return errPointer
	}
	return nil
}
