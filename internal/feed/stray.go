package feed

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pinspot/pinspot/internal/input"
)

// A stray file is one in a directory or an archive: nobody has said that it is a feed.

const (
	errHidden        notFeed = "hidden file"
	errDocumentation notFeed = "documentation or code, by its name (--ioc reads it if it is named)"
	errAllowList     notFeed = "allow list, by its name (--ioc reads it if it is named)"
	errMISPIndex     notFeed = "index of a MISP feed, whose indicators are in the events beside it"
	errNoList        notFeed = "text that is no list of indicators (--ioc reads it if it is named)"
)

var (
	documentNames = wordsOf(`readme license licence unlicense copying copyright notice changelog changes authors
		contributing contributors codeowners makefile dockerfile requirements version todo terms disclaimer`)
	documentExtensions = wordsOf(`md markdown rst adoc asciidoc py sh ps1 bat js go rb pl c h css toml ini asc sig`)
	listExtensions     = wordsOf(`txt text csv tsv list lst ioc iocs intel dat`)
	allowListWords     = strings.Fields(`allowlist whitelist falsepositive`)
)

// withoutRepositories spares the walk of a cloned feed its history.
func withoutRepositories() *input.Globs {
	globs := new(input.Globs)
	_ = globs.Add("!.git", false) // it is valid
	return globs
}

// checkName returns the reason to pass over a stray file, given its path below the directory.
func (p *parser) checkName(name string) error {
	base := strings.ToLower(input.TrimFormats(path.Base(name)))
	stem := strings.TrimSuffix(base, path.Ext(base))
	isHidden := func(part string) bool { return part == "__MACOSX" || strings.HasPrefix(part, ".") && part != ".." }
	isMentioned := func(word string) bool { return strings.Contains(normalName(name), word) }
	switch {
	case slices.ContainsFunc(strings.Split(name, "/"), isHidden):
		return errHidden
	case documentNames[stem] || documentExtensions[extension(base)]:
		return errDocumentation
	case !p.options.IsAllowList && slices.ContainsFunc(allowListWords, isMentioned):
		return errAllowList
	}
	return nil
}

func extension(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) }

// isPlausibleList tells a stray list from notes and settings. One of free text, such as mutex names,
// has only its name and its lack of sentences to show.
func isPlausibleList(name string, lines sample) bool {
	suffix := extension(input.TrimFormats(name))
	if lines.hasHeader() {
		return true
	}
	if lines.mostly(isSentence) {
		return false
	}
	return listExtensions[suffix] || len(lines) == 0 || lines.mostly(listsIndicator)
}

func isSentence(line []byte) bool {
	const minWords = 5
	words := 0
	for field := range bytes.FieldsSeq(line) {
		isWord := !bytes.ContainsFunc(bytes.TrimRight(field, ".,:!?"), func(r rune) bool { return !unicode.IsLetter(r) })
		if isWord {
			words++
		}
	}
	return words >= minWords && !listsIndicator(line)
}

// listsIndicator reports whether a line opens with an indicator, or has a cell that is one.
func listsIndicator(line []byte) bool {
	first, _ := cutWord(line)
	return isSure(first) || slices.ContainsFunc(bytes.FieldsFunc(line, isCellBreak), isSure)
}

func isCellBreak(r rune) bool { return r == ',' || r == ';' || r == '\t' || r == '|' }

func mentionsIndicator(line []byte) bool { return slices.ContainsFunc(fieldsOf(line), isSure) }

// isMISPHashes recognises the MD5 sums of an event's values, which are not the hashes of any file.
func isMISPHashes(name string, lines sample) bool {
	return path.Base(name) == "hashes.csv" && lines.mostly(func(line []byte) bool {
		_, event, _ := bytes.Cut(line, []byte{','})
		return isUUID(string(event))
	})
}

func isUUID(text string) bool {
	const size, hyphens = 36, 4
	return len(text) == size && strings.Count(text, "-") == hyphens && strings.Trim(text, "0123456789abcdefABCDEF-") == ""
}
