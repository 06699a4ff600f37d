package feed

import (
	"bytes"
	"iter"
	"slices"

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
	isTabular bool
}

var dialects = []dialect{
	{recognises: isZeekIntel, read: (*parser).readZeekIntel},
	{recognises: isZone, read: (*parser).readZone},
	{recognises: isAdblock, read: (*parser).readAdblock},
	{recognises: isConfiguration, read: (*parser).readConfiguration},
	{recognises: isLokiNames, read: (*parser).readLokiNames},
	{recognises: isLokiList, read: (*parser).readLokiList, isTabular: true},
	{recognises: isDShield, read: (*parser).readDShield, isTabular: true},
	{recognises: isHosts, read: (*parser).readPlainList, isTabular: true},
	{recognises: isReputationList, read: (*parser).readPlainList, isTabular: true},
	{recognises: isChecksums, read: (*parser).readPlainList, isTabular: true},
}

// parse rewrites text, whose memory the indicators share.
func (p *parser) parse(text []byte) error {
	p.line, p.entries, p.last = 0, 0, nil
	err := refuseBinary(text)
	if err != nil {
		return err
	}
	if isJSON(text) {
		return p.readJSON(text)
	}
	lines := sampleOf(text)
	err = refuseText(text, lines)
	switch {
	case err != nil:
		return err
	case isXML(text):
		return p.readXML(text)
	case isMISPHashes(p.feed, lines):
		return errMISPIndex
	}
	hasChoice := p.options.ValueColumn != "" || p.options.LabelColumn != ""
	for _, d := range dialects {
		if (!d.isTabular || !hasChoice) && d.recognises(text, lines) {
			p.expect(text)
			return d.read(p, text)
		}
	}
	if p.isStray && !isPlausibleList(p.feed, lines) {
		return errNoList
	}
	return p.readByLayout(text)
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
	p.add(Entry{Indicator: indicator, Label: label, Feed: p.feed})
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
