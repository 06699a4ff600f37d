// Package feed reads indicators of compromise as they are published; docs/feeds.md lists the forms.
//
// A file's form is known by its content. Its reader hands each value to the parser, which refangs and
// classifies it, and counts whatever cannot be searched for. A layout that could be read in two ways
// is an error, never a guess.
package feed

import (
	"github.com/pinspot/pinspot/internal/ioc"
)

// Entry is one indicator of a feed. Its Value is the caller's to keep, and its strings are not.
type Entry struct {
	ioc.Indicator
	Label string
	Feed  string // the file that lists it, as DIRECTORY/FILE or ARCHIVE/MEMBER within one of those
}

// Options adjust how a feed is read.
type Options struct {
	// These name a column of a table, by header or by number from 1, or a key of JSON records.
	// Empty ones are found from the names and the content.
	ValueColumn string
	LabelColumn string

	// IsAllowList says that the feed lists what is harmless. Otherwise the files of a directory or
	// an archive that are named as allow lists are passed over.
	IsAllowList bool

	// Expect, if not nil, is told before the entries of each list or table about how many will follow.
	Expect func(entries int)
}

// Read calls add for each indicator of the named file, archive or directory, in order, or of standard
// input for "-". The warnings name what was left out, and what may not match as its author meant.
func Read(name string, options Options, add func(Entry)) (warnings []error, err error) {
	r := reader{parser: parser{options: options, add: add}}
	err = r.readPath(name)
	if err != nil {
		return nil, err
	}
	return append(r.omissions(), r.warnings()...), nil
}
