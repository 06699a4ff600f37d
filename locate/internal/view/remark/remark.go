// Package remark has the words that every view puts beside a finding's title.
package remark

import (
	"strings"

	"github.com/pinspot/pinspot/locate/report"
)

// On returns what makes a finding less grave than its kind suggests.
func On(f *report.Finding) (remarks []string) {
	if f.Calibration {
		remarks = append(remarks, "calibration")
	}
	if f.InnocentReading != "" {
		remarks = append(remarks, "may be innocent")
	}
	return remarks
}

// InBrackets returns the remarks as the end of a line, or "" if there are none.
func InBrackets(f *report.Finding) string {
	remarks := On(f)
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, ", ") + ")"
}
