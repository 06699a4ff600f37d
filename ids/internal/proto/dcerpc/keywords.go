package dcerpc

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

var keywords = []app.Keyword{
	{Name: "dcerpc.iface", Parse: parseInterface},
	{Name: "dce_iface", Parse: parseInterface},
	{Name: "dcerpc.opnum", Parse: parseOperations},
	{Name: "dce_opnum", Parse: parseOperations},
}

// parseInterface takes "UUID, >1, any_frag", or Snort 3's "uuid UUID, version >1, any_frag". Only the UUID is required.
func parseInterface(r app.Rule, value string) error {
	var id []byte
	var version string
	anyFragment := false
	for item := range strings.SplitSeq(strings.ToLower(strings.Trim(value, `"`)), ",") {
		item = strings.TrimSpace(item)
		comparison, isVersion := strings.CutPrefix(item, "version")
		switch {
		case item == "any_frag":
			anyFragment = true
		case id == nil && !isVersion:
			var err error
			id, err = parseUUID(strings.TrimSpace(strings.TrimPrefix(item, "uuid")))
			if err != nil {
				return err
			}
		case version == "" && comparison != "":
			version = strings.TrimSpace(comparison)
		default:
			return fmt.Errorf("%q is more than a UUID, a version and any_frag", value)
		}
	}
	if id == nil {
		return errors.New("the UUID of an interface is missing")
	}
	if !anyFragment {
		id = append(id, 1)
	}
	err := r.Where(interfaceBuffer, func(bound []byte) bool { return bytes.HasPrefix(bound, id) })
	if err != nil || version == "" {
		return err
	}
	return r.Compare(versionNumber, version)
}

func parseUUID(text string) ([]byte, error) {
	id, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil || len(id) != len(uuid{}) {
		return nil, fmt.Errorf("%q is not a UUID such as 4b324fc8-1670-01d3-1278-5a47bf6ee188", text)
	}
	return id, nil
}

// parseOperations takes numbers and ranges such as "12,18-24", which Snort 3 may part with spaces, or one comparison.
func parseOperations(r app.Rule, value string) error {
	value = strings.Trim(value, `"`)
	if strings.ContainsAny(value, "<>=!") {
		return r.Compare(operationNumber, value)
	}
	var ranges []app.Range
	for item := range strings.FieldsFuncSeq(value, func(c rune) bool { return c == ',' || c == ' ' }) {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		low, lowErr := strconv.ParseUint(first, 10, operationNumber.Bits)
		high, highErr := strconv.ParseUint(last, 10, operationNumber.Bits)
		if lowErr != nil || highErr != nil || low > high {
			return fmt.Errorf("%q is neither a number up to 65535 nor a range such as 18-24", item)
		}
		ranges = append(ranges, app.Range{Low: low, High: high})
	}
	if ranges == nil {
		return errors.New("the number of an operation is missing")
	}
	return r.OneOf(operationNumber, ranges, false)
}
