package feed

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

// A list has one entry a line. Since users join lists, each line may have a form of its own.
type list struct {
	*parser
	sink []byte // the address that all lines open with, as in a hosts file
	// isTyped says that most lines hold an indicator by its shape, so that a heading is none.
	isTyped bool
}

func (p *parser) newList(text []byte) list {
	lines := sampleOf(text)
	return list{parser: p, sink: commonAddress(lines), isTyped: lines.mostly(mentionsIndicator)}
}

func (p *parser) readPlainList(text []byte) error {
	p.newList(text).read(text, nil)
	return nil
}

// read tries the form that most lines have first, if there is one.
func (l list) read(text []byte, addUsual func(line []byte) bool) {
	for line := range l.lines(text) {
		line = listEntry(line)
		if addUsual == nil || !addUsual(line) {
			l.addLine(line, "")
		}
	}
}

// listEntry returns the entry on a line of a plain list, without its comment.
func listEntry(line []byte) []byte {
	line = bytes.TrimSpace(line)
	if isComment(line) {
		return nil
	}
	if len(line) > 0 && line[0] == '"' {
		if cells := splitLine(line, ','); len(cells) == 1 {
			line = []byte(cells[0]) // a one-column table, as a spreadsheet quotes it
		}
	}
	if isComment(line) || len(bytes.Trim(line, ",;\t")) == 0 {
		return nil
	}
	return withoutComment(line)
}

func withoutComment(line []byte) []byte {
	if bytes.IndexByte(line, ' ') < 0 && bytes.IndexByte(line, '\t') < 0 {
		return line
	}
	first, rest := cutWord(line)
	if isComment(rest) {
		return first
	}
	for i := len(first); i+1 < len(line); i++ {
		if (line[i] == ' ' || line[i] == '\t') && line[i+1] == '#' {
			return line[:i]
		}
	}
	return line
}

func (l list) addLine(line []byte, label string) {
	indicator := ioc.Parse(line)
	switch {
	case indicator.Kind == ioc.URL && l.addReputation(indicator.Value):
	case indicator.Kind == ioc.Other && len(indicator.Value) > 0 && l.addByForm(indicator.Value, label):
	default:
		l.emit(indicator, label)
	}
}

// addByForm reports whether a line is more than free text, and then has taken its indicators.
func (l list) addByForm(line []byte, label string) bool {
	isRead := bytes.ContainsAny(line, " \t,;|=:") && (l.addHosts(line) || l.addAdblockLine(line) ||
		l.addDirective(line) || l.addChecksum(line) || l.addReputation(line) ||
		l.addIntroduced(line, label) || l.addAnnotated(line, label))
	return isRead || l.isTyped && l.skipHeading(line)
}

func (l list) skipHeading(line []byte) bool {
	const longestHeading = 30
	switch {
	case isRuler(line):
		return true
	case len(line) <= longestHeading && isHeading(string(line)):
		l.note(isHeaderGuess, line)
		return true
	case l.entries == 0 && bytes.IndexByte(line, ' ') > 0 && !bytes.ContainsAny(line, `\/`):
		l.note(isTitleGuess, line)
	}
	return false
}

// isHeading recognises the likes of "Domains", "[hashes]" and "C2 servers:".
func isHeading(line string) bool {
	return isValueHeader(line) || strings.HasSuffix(line, ":") && !strings.ContainsAny(line, `\/.`)
}

// addReputation takes a line of AlienVault's, ADDRESS#RISK#..., which has the shape of a URL.
func (p *parser) addReputation(line []byte) bool {
	if !isReputation(line) {
		return false
	}
	address, rest, _ := bytes.Cut(line, []byte{'#'})
	activity, _, _ := strings.Cut(annotation(rest), "#")
	p.addValue(address, activity)
	return true
}

func isReputation(line []byte) bool {
	address, _, found := bytes.Cut(line, []byte{'#'})
	return found && ioc.KindOf(address) == ioc.IPv4
}

func isReputationList(_ []byte, lines sample) bool {
	return lines.mostly(func(line []byte) bool { return isReputation(withoutComment(line)) })
}

var listMarker = lazily(`^(?:[-*•]|\d+[.)])\s+`)

// addIntroduced takes an indicator that follows a bullet, the name of its kind, or what it is of.
func (p *parser) addIntroduced(line []byte, label string) bool {
	value := line
	if first, _ := cutWord(line); len(first) <= len("1000.") {
		value = line[len(listMarker().Find(line)):]
	}
	end := bytes.IndexAny(value, ":= \t")
	if end >= len("ip") && isValueHeader(string(value[:end])) {
		value = bytes.TrimLeft(value[end:], ":= \t")
	}
	if len(value) < len(line) && isSure(value) {
		p.addValue(value, label)
		return true
	}
	if len(value) < len(line) && p.addAnnotated(value, label) {
		return true
	}
	colon := bytes.LastIndexByte(line, ':') // PeerGuardian's NAME:FIRST-LAST
	if colon > 0 && bytes.IndexByte(line[colon:], '-') > 0 && ioc.KindOf(line[colon+1:]) == ioc.Network {
		p.addValue(line[colon+1:], string(line[:colon]))
		return true
	}
	return false
}

// addAnnotated takes an indicator that is followed by more of them, or by a score or a label.
func (p *parser) addAnnotated(line []byte, label string) bool {
	end := bytes.IndexFunc(line, isFieldBreak)
	if end < 0 {
		return false
	}
	if line[end] == '|' || hasPrefix(bytes.TrimLeft(line[end:], " \t"), "|") {
		return p.addPiped(line, label)
	}
	first, rest := line[:end], line[end:]
	if !isSure(first) {
		return false
	}
	fields := fieldsOf(line)
	if isRun(fields) {
		for _, field := range fields {
			p.addValue(field, label)
		}
		return true
	}
	kind := ioc.KindOf(first)
	isName := kind == ioc.Domain || kind == ioc.URL
	if kind == ioc.URL && line[end] == ' ' && isFileName(fields[len(fields)-1]) {
		return false // the space is in its path
	}
	remark := annotation(rest)
	hidesMore := slices.ContainsFunc(fields[1:], isHost)
	if hidesMore || isName && line[end] == ' ' && remark != "" {
		p.note(isLabelGuess, line)
	}
	if label == "" {
		label = remark
	}
	p.addValue(first, label)
	return true
}

// addPiped takes the indicators among fields such as "ADDRESS|PORT" and "AS | OWNER | ADDRESS | DATE".
func (p *parser) addPiped(line []byte, label string) bool {
	fields := bytes.Split(line, []byte{'|'})
	if !slices.ContainsFunc(fields, isSure) {
		return false
	}
	// Beside an address or a hash, a name is often that of the network's owner or of the file.
	const pair = 2
	hasAddress := slices.ContainsFunc(fields, func(field []byte) bool { return isSure(field) && ioc.KindOf(field) != ioc.Domain })
	for _, field := range fields {
		isOwner := len(fields) > pair && hasAddress && ioc.KindOf(field) == ioc.Domain
		switch {
		case isOwner || isIndicator(field) && isCommonplace(string(field)):
			p.note(isContext, field)
		case isIndicator(field):
			p.addValue(field, label)
		}
	}
	return true
}

func isHost(value []byte) bool {
	kind := ioc.KindOf(value)
	return kind == ioc.IPv4 || kind == ioc.IPv6 || kind == ioc.Network || kind == ioc.Domain && !isFileName(value)
}

// isRun reports whether fields are all indicators of one sort. A hash and a name are not: they are a
// checksum and its file. Nor are a domain and a URL, which is a report on it.
func isRun(fields [][]byte) bool {
	kind, opensWithHost := ioc.KindOf(fields[0]), isHost(fields[0])
	return !slices.ContainsFunc(fields, func(field []byte) bool {
		if opensWithHost {
			return !isHost(field)
		}
		return ioc.KindOf(field) != kind
	})
}

// annotation returns what follows an indicator, without the punctuation and scores that lead it.
func annotation(rest []byte) string {
	remark := string(bytes.TrimLeft(rest, " \t,;-*"))
	for {
		end := strings.IndexAny(remark, ";,#\t")
		if end < 0 {
			end = len(remark)
		}
		if !isNumber(remark[:end]) {
			return strings.TrimRight(remark, ",; ")
		}
		remark = strings.TrimLeft(remark[end:], ";,#\t ")
	}
}
