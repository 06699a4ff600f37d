package sip

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// keywords are Snort's. Each takes a list, of which one must fit.
var keywords = []app.Keyword{
	{Name: "sip_method", Parse: parseMethods},
	{Name: "sip_stat_code", Parse: parseStatuses},
}

var methodName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func parseMethods(r app.Rule, value string) error {
	names, negated, err := app.Alternatives(value)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !methodName.MatchString(name) {
			return fmt.Errorf("%q is not the name of a method", name)
		}
	}
	pattern := "/^(?:" + strings.Join(names, "|") + ")$/i"
	if negated {
		pattern = "!" + pattern
	}
	return r.Regex(methodBuffer, pattern)
}

// parseStatuses takes codes, and single digits for all the codes that start with them.
func parseStatuses(r app.Rule, value string) error {
	const classSize, lastClass = 100, 9
	codes, negated, err := app.Alternatives(value)
	if err != nil {
		return err
	}
	var ranges []app.Range
	for _, text := range codes {
		code, err := strconv.ParseUint(text, 10, statusNumber.Bits)
		switch {
		case err == nil && code >= 1 && code <= lastClass:
			ranges = append(ranges, app.Range{Low: code * classSize, High: (code+1)*classSize - 1})
		case err == nil && code >= classSize && code/classSize <= lastClass:
			ranges = append(ranges, app.Range{Low: code, High: code})
		default:
			return fmt.Errorf("%q is neither a status from 100 to 999 nor a digit from 1 to 9", text)
		}
	}
	return r.OneOf(statusNumber, ranges, negated)
}
