package rule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A version is one of Suricata's.
type version [3]uint64

// ownVersion is the one whose language this is.
var ownVersion = version{8, 0, 9}

var spaceBeforeBounds = strings.NewReplacer("version<", "version <", "version>", "version >")

// An unmetError says that a rule is meant for another engine, and so is no fault of the rule.
type unmetError string

func (e unmetError) Error() string { return "the rule requires " + string(e) }

// checkRequirements comes before all else, since the rest of a rule that is not for this engine may be unknown to it.
func checkRequirements(value string) (err error) {
	hasVersion := false
	for name, argument := range settings(arguments(spaceBeforeBounds.Replace(value))) {
		isMet := false
		switch name {
		case "feature":
			_, isFingerprint := keywords[argument+".hash"]
			isMet = isFingerprint || argument == "output::file-store"
		case "keyword":
			_, isMet = keywords[strings.ToLower(argument)]
		case "version":
			var bad error
			isMet, bad = fitsVersion(argument)
			if bad != nil || hasVersion {
				return errors.New("version comes once, as in: version >= 7.0.4 < 8 | >= 8.0.3")
			}
			hasVersion = true
		}
		if argument == "" {
			return fmt.Errorf("the requirement %q needs a value", name)
		}
		if !isMet && err == nil {
			err = unmetError(name + " " + argument)
		}
	}
	return err
}

var versionBound = regexp.MustCompile(`^\s*([<>]=?)\s*(\d+)(?:\.(\d+))?(?:\.(\d+))?\s*`)

func fitsVersion(expression string) (fits bool, err error) {
	for bounds := range strings.SplitSeq(expression, "|") {
		fitsAll := true
		for isFirst := true; isFirst || bounds != ""; isFirst = false {
			found := versionBound.FindStringSubmatch(bounds)
			if found == nil {
				return false, errors.New("no bound")
			}
			bounds = bounds[len(found[0]):]
			var bound version
			for i, digits := range found[2:] {
				bound[i], _ = unsigned(digits, 64) // a part that is left out is 0
			}
			order := slices.Compare(ownVersion[:], bound[:])
			fitsAll = fitsAll && comparisons[found[1]].Holds(uint64(1+order), 1)
		}
		fits = fits || fitsAll
	}
	return fits, nil
}
