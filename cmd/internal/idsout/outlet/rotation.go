package outlet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day           = 24 * time.Hour
	longestPeriod = 3653 * day
)

// A Rotation says when a file is opened anew, under the name for that time. The zero value says never.
type Rotation struct {
	period     time.Duration
	isOnTheDot bool // by the local clock, and not from the start of the run
}

var (
	clockPeriods = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": day}
	periodUnits  = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
	period       = regexp.MustCompile(`^(\d+) *([smhdw])$`)
)

// ParseRotation reads Suricata's rotate-interval.
func ParseRotation(text string) (Rotation, error) {
	if length, ok := clockPeriods[text]; ok {
		return Rotation{length, true}, nil
	}
	found := period.FindStringSubmatch(text)
	if found == nil {
		return Rotation{}, errors.New("minute, hour, day, or a number with s, m, h, d or w")
	}
	unit := periodUnits[found[2]]
	count, err := strconv.ParseInt(found[1], 10, 64)
	if err != nil || count == 0 || count > int64(longestPeriod/unit) {
		return Rotation{}, errors.New("from a second to ten years")
	}
	return Rotation{period: time.Duration(count) * unit}, nil
}

func (r Rotation) after(now time.Time) time.Time {
	switch {
	case r.period == 0:
		return time.Time{}
	case !r.isOnTheDot:
		return now.Add(r.period)
	case r.period == day: // which need not have 24 hours
		return time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
	}
	_, seconds := now.Zone()
	offset := time.Duration(seconds) * time.Second
	return now.Add(offset).Truncate(r.period).Add(r.period - offset)
}

var dateLayouts = map[string]string{
	"Y": "2006", "y": "06", "m": "01", "b": "Jan", "d": "02", "j": "002", "a": "Mon",
	"H": "15", "M": "04", "S": "05", "F": time.DateOnly, "T": time.TimeOnly, "z": "-0700",
}

// Dated fills in the dates of a name, as strftime does.
func Dated(name string, now time.Time) (string, error) {
	var dated strings.Builder
	for {
		before, rest, hasDate := strings.Cut(name, "%")
		dated.WriteString(before)
		if !hasDate {
			return dated.String(), nil
		}
		letter := rest[:min(len(rest), 1)]
		name = rest[len(letter):]
		switch {
		case letter == "%":
			dated.WriteString("%")
		case letter == "s":
			fmt.Fprint(&dated, now.Unix())
		case dateLayouts[letter] != "":
			dated.WriteString(now.Format(dateLayouts[letter]))
		default:
			return "", fmt.Errorf("%q is not a date that a log's name can have", "%"+letter)
		}
	}
}
