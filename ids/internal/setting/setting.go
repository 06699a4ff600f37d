// Package setting has the numbers that a user can change, under the names that they have in suricata.yaml.
package setting

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A Unit says how a setting is written.
type Unit uint8

// The units.
const (
	Count Unit = iota
	Bytes
	Seconds
	Switch // 1 or 0
)

// A Setting is known by its address.
type Setting struct {
	Key        string
	Unit       Unit
	Stock      int64
	Least      int64
	Most       int64
	ZeroIsMost bool // as where 0 means "no limit" to Suricata
}

// Values has the settings that were given. The zero value leaves all at their stock values.
type Values map[*Setting]int64

// Of returns the value that is in force.
func (v Values) Of(s *Setting) int64 {
	if value, isGiven := v[s]; isGiven {
		return value
	}
	return s.Stock
}

// Int is Of for a setting that an int holds.
func (v Values) Int(s *Setting) int { return int(v.Of(s)) }

// IsOn is Of for a Switch.
func (v Values) IsOn(s *Setting) bool { return v.Of(s) != 0 }

// Nanoseconds is Of for a setting in Seconds.
func (v Values) Nanoseconds(s *Setting) int64 { return v.Of(s) * int64(time.Second) }

// Parse reads a value as suricata.yaml has it.
func (s *Setting) Parse(text string) (int64, error) {
	value, err := s.Unit.parse(strings.ToLower(strings.TrimSpace(text)))
	switch {
	case err != nil:
		return 0, fmt.Errorf("%s is %q, and must be %w", s.Key, text, err)
	case value == 0 && s.ZeroIsMost:
		return s.Most, nil
	case value < float64(s.Least) || value > float64(s.Most):
		return 0, fmt.Errorf("%s is %q, and must be from %s to %s", s.Key, text, s.Format(s.Least), s.Format(s.Most))
	}
	return int64(value), nil
}

// Format spells a value for people.
func (s *Setting) Format(value int64) string {
	if s.Unit == Bytes {
		return humanize.IBytes(uint64(value))
	}
	return strconv.FormatInt(value, 10)
}

var switches = map[string]float64{"true": 1, "yes": 1, "on": 1, "1": 1, "false": 0, "no": 0, "off": 0, "0": 0}

// decimalUnit finds kb, mb and gb, which are powers of two to Suricata.
var decimalUnit = regexp.MustCompile(`([kmg])b?$`)

func (u Unit) parse(text string) (float64, error) {
	switch u {
	case Switch:
		value, ok := switches[text]
		if !ok {
			return 0, errors.New("yes or no")
		}
		return value, nil
	case Bytes:
		size, err := humanize.ParseBytes(decimalUnit.ReplaceAllString(text, "${1}ib"))
		if err != nil {
			return 0, errors.New("a size, such as 4096, 100kb or 1 MiB")
		}
		return float64(size), nil
	default:
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return 0, errors.New("a whole number")
		}
		return float64(n), nil
	}
}
