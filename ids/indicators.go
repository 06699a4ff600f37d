package ids

import (
	"errors"

	"github.com/pinspot/pinspot/ids/internal/watchlist"
	"github.com/pinspot/pinspot/internal/feed"
)

// IndicatorOptions say which indicators to load.
type IndicatorOptions struct {
	// Feeds are files, archives and directories, in any form that "pinspot scan --ioc" takes. What AllowLists
	// name raises no alert.
	Feeds, AllowLists []string

	// These name a column of a table, by header or by number from 1, or a key of JSON records. Empty ones are found.
	ValueColumn, LabelColumn string
}

// Indicators are addresses, networks, names, URLs, mailboxes, fingerprints and hashes. They never change, and any
// number of engines may share them.
type Indicators struct {
	list     *watchlist.List
	warnings []error
}

// LoadIndicators fails if a feed cannot be read, or if there is no indicator at all.
func LoadIndicators(options IndicatorOptions) (*Indicators, error) {
	columns := feed.Options{ValueColumn: options.ValueColumn, LabelColumn: options.LabelColumn}
	list, warnings, err := watchlist.Load(options.Feeds, options.AllowLists, columns)
	if err != nil {
		return nil, err
	}
	if list.Len() == 0 {
		return nil, errors.Join(append(warnings, errors.New("the feeds have no indicator"))...)
	}
	return &Indicators{list, warnings}, nil
}

// Len returns their number.
func (i *Indicators) Len() int { return i.list.Len() }

// Warnings name what was left out of the feeds, and what may not match as its author meant.
func (i *Indicators) Warnings() []error { return i.warnings }
