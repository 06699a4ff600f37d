package ldap

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// parseResult takes a comparison, and after a comma which of the responses it is for. Only the last has a result,
// so a place among them is a test of their number.
func parseResult(r app.Rule, value string) error {
	comparison, place, _ := strings.Cut(value, ",")
	if err := r.Compare(resultNumber, strings.TrimSpace(comparison)); err != nil {
		return err
	}
	place = strings.TrimSpace(place)
	if place == "" || place == "any" || place == "all" || place == "-1" {
		return nil
	}
	index, err := strconv.ParseInt(place, 10, 32)
	if err != nil {
		return fmt.Errorf("%q is not any, all or an index", place)
	}
	count := uint64(max(index+1, 0))
	return r.OneOf(countNumber, []app.Range{{Low: count, High: count}}, false)
}
