package feed

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

// A parser turns the text of one feed after another into entries and warnings.
type parser struct {
	options Options
	add     func(Entry)
	doubts  [len(doubtTexts)]tally

	feed    string
	isStray bool
	line    int
	entries int    // of this feed
	last    []byte // the value of the latest
}

// A dialect is a form of one entry a line that has syntax or boilerplate of its own.
type dialect struct {
	recognises func(text []byte, lines sample) bool
	read       func(p *parser, text []byte) error
	// isTabular says that it can be read as a table too, as it is if a column is asked for.
	isTabular     bool
	mayHaveHeader bool
}

var dialects = []dialect{
	{recognises: isZeekIntel, read: (*parser).readZeekIntel, mayHaveHeader: true},
	{recognises: isZone, read: (*parser).readZone},
	{recognises: isAdblock, read: (*parser).readAdblock},
	{recognises: isConfiguration, read: (*parser).readConfiguration},
	{recognises: isLokiNames, read: (*parser).readLokiNames},
	{recognises: isLokiList, read: (*parser).readLokiList, isTabular: true},
	{recognises: isDShield, read: (*parser).readDShield, isTabular: true, mayHaveHeader: true},
	{recognises: isHosts, read: (*parser).readHosts, isTabular: true},
	{recognises: isReputationList, read: (*parser).readPlainList, isTabular: true},
	{recognises: isChecksums, read: (*parser).readChecksums, isTabular: true},
}

// parse rewrites text, whose memory the indicators share.
func (p *parser) parse(text []byte) error {
	p.line, p.entries, p.last = 0, 0, nil
	notes, doubts := p.notes(), p.doubts
	err := p.readByForm(text)
	switch {
	case err != nil:
		p.doubts = doubts // the file may be passed over
	case p.entries == 0 && p.notes() == notes && !p.options.IsAllowList:
		p.doubts[isEmpty].add(func() string { return p.feed + ":" })
	}
	return err
}

func (p *parser) readByForm(text []byte) error {
	err := refuseBinary(text)
	if err != nil {
		return err
	}
	unwrap(text)
	if isJSON(text) {
		return p.readJSON(text)
	}
	lines := sampleOf(text)
	err = refuseText(p.feed, text, lines)
	switch {
	case err != nil:
		return err
	case isXML(text):
		return p.readXML(text)
	case isMISPHashes(p.feed, lines):
		return errMISPIndex
	}
	d, isDialect := p.findDialect(text, lines)
	if isDialect {
		p.expect(text)
		return d.read(p, text)
	}
	if p.isStray && !isPlausibleList(p.feed, lines) {
		return errNoList
	}
	if p.isStray && len(lines) > 0 && !slices.ContainsFunc(lines, mentionsIndicator) {
		p.doubts[isFreeText].add(func() string { return p.feed + ":" })
	}
	return p.readByLayout(text)
}

// findDialect leaves a table alone, whose cells may quote lines of any form.
func (p *parser) findDialect(text []byte, lines sample) (dialect, bool) {
	hasChoice := p.options.ValueColumn != "" || p.options.LabelColumn != ""
	hasHeader := lines.hasHeader()
	for _, d := range dialects {
		isOpen := (!d.isTabular || !hasChoice) && (d.mayHaveHeader || !hasHeader)
		if isOpen && d.recognises(text, lines) {
			return d, true
		}
	}
	return dialect{}, false
}

func (p *parser) expect(text []byte) {
	if p.options.Expect != nil {
		p.options.Expect(bytes.Count(text, []byte{'\n'}) + 1)
	}
}

// lines yields the lines that are not blank, without the space around them, and keeps p.line.
func (p *parser) lines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			p.line++
			line = bytes.TrimSpace(line)
			if len(line) > 0 && !yield(line) {
				return
			}
		}
	}
}

func (p *parser) emit(indicator ioc.Indicator, label string) {
	if len(indicator.Value) == 0 {
		return
	}
	d, isDoubtful := doubtAbout(indicator)
	if isDoubtful {
		p.note(d, indicator.Value)
	}
	p.entries++
	p.last = indicator.Value
	p.add(Entry{Indicator: indicator, Label: clip(label), Feed: p.feed})
}

// clip bounds a label, which any number of entries may share.
func clip(label string) string {
	const maxSize = 4096
	if len(label) <= maxSize {
		return label
	}
	return strings.ToValidUTF8(label[:maxSize], "")
}

// addValue takes a value as it is, whatever its kind.
func (p *parser) addValue(value []byte, label string) { p.emit(ioc.Parse(value), label) }

// addBlocked takes what a rule blocks, if that is an indicator. Rules often come in pairs, as for a
// domain and for the names below it, and the second adds nothing.
func (p *parser) addBlocked(value []byte, label string) {
	indicator := ioc.Parse(value)
	switch {
	case indicator.Kind == ioc.Other:
		p.note(isNotLiteral, value)
	case !bytes.Equal(indicator.Value, p.last):
		p.emit(indicator, label)
	}
}

// sampleRows is how many lines, comments aside, decide a file's form.
const sampleRows = 50

// A sample is the opening lines of a file, without comments and blank lines.
type sample [][]byte

func sampleOf(text []byte) (lines sample) {
	const longestLine = 4096 // what follows says no more of the form
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && !isComment(line) {
			lines = append(lines, line[:min(len(line), longestLine)])
		}
		if len(lines) == sampleRows {
			break
		}
	}
	return lines
}

// mostly reports whether half of the lines or more pass a test.
func (s sample) mostly(test func(line []byte) bool) bool {
	passed := 0
	for _, line := range s {
		if test(line) {
			passed++
		}
	}
	return passed > 0 && 2*passed >= len(s)
}

// hasHeader reports whether the first line names the columns of a table.
func (s sample) hasHeader() bool {
	return len(s) > 0 && slices.ContainsFunc(separators, func(separator rune) bool {
		cells := splitLine(s[0], separator)
		return len(cells) > 1 && isHeader(cells, Options{})
	})
}
