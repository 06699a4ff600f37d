package snmp

import (
	"fmt"
	"strings"
)

// The types of PDU that are treated apart.
const (
	response = 2
	trapV1   = 4
	getBulk  = 5
	report   = 8
)

var (
	typeNames = []string{
		"get_request", "get_next_request", "response", "set_request", "trap_v1", "get_bulk_request", "inform_request", "trap_v2", "report",
	}
	trapNames  = []string{"coldStart", "warmStart", "linkDown", "linkUp", "authenticationFailure", "egpNeighborLoss", "enterpriseSpecific"}
	errorNames = []string{"", "TooBig", "NoSuchName", "BadValue", "ReadOnly", "GenErr"}
)

// nameOf spells a number without a name after its kind, as Suricata does.
func nameOf(names []string, kind string, number uint32) string {
	if number < uint32(len(names)) {
		return names[number]
	}
	return fmt.Sprintf("%s(%d)", kind, number)
}

func forRules(names []string) map[string]uint64 {
	numbers := map[string]uint64{}
	for number, name := range names {
		numbers[strings.ToLower(name)] = uint64(number)
	}
	return numbers
}
