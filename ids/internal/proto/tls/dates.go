package tls

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// expiryKeyword returns one that asks whether the certificate had expired when it was sent.
func expiryKeyword(name string, verdict uint64) app.Keyword {
	return app.Keyword{Name: name, Bare: true, Classic: true, Parse: func(r app.Rule, value string) error {
		if value != "" {
			return errors.New("it takes no value")
		}
		return r.OneOf(expiredNumber, []app.Range{{Low: verdict, High: verdict}}, false)
	}}
}

// dateKeyword returns the one that compares a time in the certificate.
func dateKeyword(number *app.Number) app.Keyword {
	return app.Keyword{Name: number.Name, Classic: true, Parse: func(r app.Rule, value string) error {
		first, last, err := parsePeriod(strings.Trim(value, `" `))
		if err != nil {
			return err
		}
		return r.Where(&number.Buffer, func(value []byte) bool {
			seconds := int64(app.NumberIn(value))
			return seconds >= first && seconds <= last
		})
	}}
}

// parsePeriod parses DATE, <DATE, >DATE or DATE<>DATE. As in Suricata, each includes its ends.
func parsePeriod(text string) (first, last int64, err error) {
	if from, to, isRange := strings.Cut(text, "<>"); isRange {
		return parseRange(from, to)
	}
	if to, ok := strings.CutPrefix(text, "<"); ok {
		last, err = parseDate(to)
		return math.MinInt64, last, err
	}
	if from, ok := strings.CutPrefix(text, ">"); ok {
		first, err = parseDate(from)
		return first, math.MaxInt64, err
	}
	first, err = parseDate(text)
	return first, first, err
}

func parseRange(from, to string) (first, last int64, err error) {
	first, err = parseDate(from)
	if err != nil {
		return 0, 0, err
	}
	last, err = parseDate(to)
	if err == nil && last <= first {
		err = errors.New("the second date must be later than the first")
	}
	return first, last, err
}

var dateLayouts = []string{"2006-1", "2006-1-2", "2006-1-2T15", "2006-1-2T15:4", "2006-1-2T15:4:5"}

// parseDate returns seconds since 1970. Digits alone are that already, and a time alone is of today. All is in UTC.
func parseDate(text string) (int64, error) {
	text = strings.TrimSpace(text)
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		return seconds, nil
	}
	whole := strings.Replace(text, " ", "T", 1)
	if !strings.Contains(text, "-") && strings.Contains(text, ":") {
		whole = time.Now().UTC().Format(time.DateOnly) + "T" + text
	}
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, whole); err == nil {
			return date.Unix(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a date such as 2025-03, 2025-03-01 or 2025-03-01T12:00:00", text)
}
