package ike

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// The types of attribute in version 1.
const (
	cipherAttribute         = 1
	hashAttribute           = 2
	authenticationAttribute = 3
	groupAttribute          = 4
	groupTypeAttribute      = 5
	lifeTypeAttribute       = 11
	lifeAttribute           = 12
	prfAttribute            = 13
	keySizeAttribute        = 14
	fieldSizeAttribute      = 15
)

var attributesInRules = map[string]uint16{
	"alg_enc": cipherAttribute, "alg_hash": hashAttribute, "alg_auth": authenticationAttribute, "alg_dh": groupAttribute,
	"alg_prf": prfAttribute, "sa_group_type": groupTypeAttribute, "sa_life_type": lifeTypeAttribute,
	"sa_life_duration": lifeAttribute, "sa_key_length": keySizeAttribute, "sa_field_size": fieldSizeAttribute,
}

const valueBits = 32

func pack(kind uint16, value uint32) uint64 { return uint64(kind)<<valueBits | uint64(value) }

func addChosen(tx *app.Transaction, kind uint16, value uint32) {
	tx.AddNumber(attributeNumber, app.ToClient, pack(kind, value))
}

// parseChosenAttribute parses such as "alg_hash=2".
func parseChosenAttribute(r app.Rule, value string) error {
	name, digits, _ := strings.Cut(value, "=")
	kind, ok := attributesInRules[strings.ToLower(strings.TrimSpace(name))]
	if !ok {
		return fmt.Errorf("%q is not an attribute, such as alg_enc or sa_key_length", name)
	}
	number, err := strconv.ParseUint(strings.TrimSpace(digits), 10, valueBits)
	if err != nil {
		return fmt.Errorf("%s needs = and a number of %d bits", name, valueBits)
	}
	wanted := pack(kind, uint32(number))
	return r.OneOf(attributeNumber, []app.Range{{Low: wanted, High: wanted}}, false)
}
