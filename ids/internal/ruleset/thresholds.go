package ruleset

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/rule"
)

var (
	thresholdLine = regexp.MustCompile(`(?i)^(\w+)\s+gen_id\s+(\d+)\s*,\s*sig_id\s+(\d+)\s*,?\s*([^#]*)`)
	suppression   = regexp.MustCompile(`(?i)^track\s+(by_src|by_dst|by_either)\s*,\s*ip\s+(.+)$`)
)

// applyThresholds reads threshold.config. An entry for one rule replaces that rule's own threshold. An
// entry for all rules, with sig_id 0, holds for those that have none.
func (s *Set) applyThresholds(file text, variables *rule.Variables) error {
	byID := make(map[rule.ID]*rule.Rule, len(s.Rules))
	for _, r := range s.Rules {
		byID[r.ID] = r
	}
	return eachLine(file.name, file.content, func(line rule.Source) error {
		warn := func(message string) error {
			s.Warnings = append(s.Warnings, &rule.Fault{Source: line, Extent: rule.Extent{End: len(line.Text)}, Message: message})
			return nil
		}
		id, t, err := parseThresholdLine(line.Text, variables)
		switch {
		case errors.Is(err, errRateFilter):
			return warn(err.Error())
		case err != nil:
			return err
		case id.SID == 0:
			for _, r := range s.Rules {
				if (id.GID == 0 || id.GID == r.GID) && (t.Type == rule.Suppress || !slices.ContainsFunc(r.Thresholds, counts)) {
					attach(r, t)
				}
			}
		case byID[id] == nil:
			return warn(fmt.Sprintf("no rule with gid %d and sid %d is loaded", id.GID, id.SID))
		default:
			attach(byID[id], t)
		}
		return nil
	})
}

func counts(t rule.Threshold) bool { return t.Type != rule.Suppress }

// attach keeps suppressions first, so that what they hold back is not counted.
func attach(r *rule.Rule, t rule.Threshold) {
	if counts(t) {
		r.Thresholds = append(slices.DeleteFunc(r.Thresholds, counts), t)
	} else {
		r.Thresholds = slices.Insert(r.Thresholds, 0, t)
	}
}

var errRateFilter = errors.New("rate_filter changes what is blocked, and nothing is: the line has no effect")

func parseThresholdLine(text string, variables *rule.Variables) (id rule.ID, t rule.Threshold, err error) {
	parts := thresholdLine.FindStringSubmatch(text)
	if parts == nil {
		return id, t, errors.New(`a line starts "threshold gen_id N, sig_id N" or "suppress gen_id N, sig_id N"`)
	}
	gid, gidErr := strconv.ParseUint(parts[2], 10, 32)
	sid, sidErr := strconv.ParseUint(parts[3], 10, 32)
	if gidErr != nil || sidErr != nil {
		return id, t, errors.New("an id is too large")
	}
	id = rule.ID{GID: uint32(gid), SID: uint32(sid)}
	switch rest := strings.TrimSpace(parts[4]); strings.ToLower(parts[1]) {
	case "threshold", "event_filter":
		t, err = rule.ParseThreshold(rest)
	case "rate_filter":
		err = errRateFilter
	case "suppress":
		t = rule.Threshold{Type: rule.Suppress, Track: rule.ByRule}
		if hosts := suppression.FindStringSubmatch(rest); hosts != nil {
			t.Track = rule.Tracks[strings.ToLower(hosts[1])]
			t.Addresses, err = variables.Addresses(hosts[2])
		} else if rest != "" {
			err = errors.New(`suppress may go on with "track by_src|by_dst|by_either, ip ADDRESSES"`)
		}
	default:
		err = fmt.Errorf("%q is not threshold, event_filter or suppress", parts[1])
	}
	return id, t, err
}
