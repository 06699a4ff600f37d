package ldap

import "strconv"

// An operation is the tag of what a message holds.
type operation uint8

const (
	bindRequest           operation = 0
	bindResponse          operation = 1
	unbindRequest         operation = 2
	searchRequest         operation = 3
	searchResultEntry     operation = 4
	searchResultDone      operation = 5
	modifyRequest         operation = 6
	modifyResponse        operation = 7
	addRequest            operation = 8
	addResponse           operation = 9
	deleteRequest         operation = 10
	deleteResponse        operation = 11
	renameRequest         operation = 12
	renameResponse        operation = 13
	compareRequest        operation = 14
	compareResponse       operation = 15
	abandonRequest        operation = 16
	searchResultReference operation = 19
	extendedRequest       operation = 23
	extendedResponse      operation = 24
	intermediateResponse  operation = 25
)

// A role is the part that an operation plays in a transaction.
type role uint8

const (
	unknown     role = iota
	asks             // it is a request that gets a result
	tells            // it is one that gets nothing
	goesOn           // it is a response before the last
	givesResult      // it is the last
)

var operations = [...]struct {
	name string
	role role
}{
	bindRequest:           {"bind_request", asks},
	bindResponse:          {"bind_response", givesResult},
	unbindRequest:         {"unbind_request", tells},
	searchRequest:         {"search_request", asks},
	searchResultEntry:     {"search_result_entry", goesOn},
	searchResultDone:      {"search_result_done", givesResult},
	modifyRequest:         {"modify_request", asks},
	modifyResponse:        {"modify_response", givesResult},
	addRequest:            {"add_request", asks},
	addResponse:           {"add_response", givesResult},
	deleteRequest:         {"del_request", asks},
	deleteResponse:        {"del_response", givesResult},
	renameRequest:         {"mod_dn_request", asks},
	renameResponse:        {"mod_dn_response", givesResult},
	compareRequest:        {"compare_request", asks},
	compareResponse:       {"compare_response", givesResult},
	abandonRequest:        {"abandon_request", tells},
	searchResultReference: {"search_result_reference", goesOn},
	extendedRequest:       {"extended_request", asks},
	extendedResponse:      {"extended_response", givesResult},
	intermediateResponse:  {"intermediate_response", goesOn},
}

func isOperation(tag uint32) bool {
	return tag < uint32(len(operations)) && operations[tag].role != unknown
}

func (o operation) String() string  { return operations[o].name }
func (o operation) role() role      { return operations[o].role }
func (o operation) isRequest() bool { return o.role() == asks || o.role() == tells }

func operationsByName() map[string]uint64 {
	numbers := map[string]uint64{}
	for number, o := range operations {
		if o.role != unknown {
			numbers[o.name] = uint64(number)
		}
	}
	return numbers
}

// resultNames has IANA's and those of the C interface, spelt as in Suricata's manual.
var resultNames = map[uint32]string{
	0: "success", 1: "operations_error", 2: "protocol_error", 3: "time_limit_exceeded", 4: "size_limit_exceeded",
	5: "compare_false", 6: "compare_true", 7: "auth_method_not_supported", 8: "stronger_auth_required", 10: "referral",
	11: "admin_limit_exceeded", 12: "unavailable_critical_extension", 13: "confidentiality_required", 14: "sasl_bind_in_progress",
	16: "no_such_attribute", 17: "undefined_attribute_type", 18: "inappropriate_matching", 19: "constraint_violation",
	20: "attribute_or_value_exists", 21: "invalid_attribute_syntax", 32: "no_such_object", 33: "alias_problem",
	34: "invalid_dns_syntax", 35: "is_leaf", 36: "alias_dereferencing_problem", 48: "inappropriate_authentication",
	49: "invalid_credentials", 50: "insufficient_access_rights", 51: "busy", 52: "unavailable", 53: "unwilling_to_perform",
	54: "loop_detect", 60: "sort_control_missing", 61: "offset_range_error", 64: "naming_violation", 65: "object_class_violation",
	66: "not_allowed_on_non_leaf", 67: "not_allowed_on_rdn", 68: "entry_already_exists", 69: "object_class_mods_prohibited",
	70: "results_too_large", 71: "affects_multiple_dsas", 76: "control_error", 80: "other", 81: "server_down", 82: "local_error",
	83: "encoding_error", 84: "decoding_error", 85: "timeout", 86: "auth_unknown", 87: "filter_error", 88: "user_canceled",
	89: "param_error", 90: "no_memory", 91: "connect_error", 92: "not_supported", 93: "control_not_found", 94: "no_results_returned",
	95: "more_results_to_return", 96: "client_loop", 97: "referral_limit_exceeded", 100: "invalid_response", 101: "ambiguous_response",
	112: "tls_not_supported", 113: "intermediate_response", 114: "unknown_type", 118: "canceled", 119: "no_such_operation",
	120: "too_late", 121: "cannot_cancel", 122: "assertion_failed", 123: "authorization_denied",
	4096: "e_sync_refresh_required", 16654: "no_operation",
}

const success = 0

func resultName(code uint32) string {
	if name, ok := resultNames[code]; ok {
		return name
	}
	return "unknown-" + strconv.FormatUint(uint64(code), 10)
}

func resultsByName() map[string]uint64 {
	numbers := map[string]uint64{}
	for code, name := range resultNames {
		numbers[name] = uint64(code)
	}
	return numbers
}
