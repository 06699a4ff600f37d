package dataset

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
)

// A Category is the number of a kind of reputation.
type Category uint8

// A Reputation has the scores of hosts and networks. Once it is filled, it is safe to share.
type Reputation struct {
	IsDamaged bool // some scores could not be read

	categories map[string]Category
	scores     map[network]uint8
	lengths    map[family][]int // of the prefixes that there are, in order
}

type family struct {
	category Category
	isIPv4   bool
}

// A network holds no pointer, so that the collector need not look at a long list.
type network struct {
	family
	address [16]byte
	bits    uint8
}

func networkOf(prefix netip.Prefix, category Category) network {
	return network{family{category, prefix.Addr().Is4()}, prefix.Masked().Addr().As16(), uint8(prefix.Bits())}
}

// NewReputation reads lines of "number,name,description". The error, if any, is a [*Damage].
func NewReputation(categories []byte) (*Reputation, error) {
	r := &Reputation{categories: map[string]Category{}, scores: map[network]uint8{}, lengths: map[family][]int{}}
	var damage Damage
	for number, line := range lines(categories) {
		digits, rest := cutField(line)
		name, _ := cutField(rest)
		category, err := strconv.ParseUint(string(digits), 10, 8)
		if err != nil || len(name) == 0 {
			damage.note("line", number, errors.New("is not NUMBER,NAME,DESCRIPTION"))
			continue
		}
		r.categories[string(name)] = Category(category)
	}
	return r, damage.orNil()
}

// Category returns the one with a name.
func (r *Reputation) Category(name string) (Category, error) {
	category, ok := r.categories[name]
	if !ok {
		return 0, fmt.Errorf("the file of categories has no %q", name)
	}
	return category, nil
}

// Add reads lines of "address,category,score". Of two for one network, the last holds. The error, if any, is a [*Damage].
func (r *Reputation) Add(list []byte) error {
	var damage Damage
	for number, line := range lines(list) {
		damage.note("line", number, r.addLine(line))
	}
	r.IsDamaged = r.IsDamaged || damage.Count > 0
	return damage.orNil()
}

var errNoReputation = errors.New("is not ADDRESS,CATEGORY,SCORE with a score from 0 to 127")

func (r *Reputation) addLine(line []byte) error {
	hosts, rest := cutField(line)
	categoryDigits, rest := cutField(rest)
	scoreDigits, _ := cutField(rest)
	prefix, prefixErr := parseHosts(hosts)
	category, categoryErr := strconv.ParseUint(string(categoryDigits), 10, 8)
	score, scoreErr := strconv.ParseUint(string(scoreDigits), 10, 7)
	if prefixErr != nil || categoryErr != nil || scoreErr != nil {
		return errNoReputation
	}
	n := networkOf(prefix, Category(category))
	r.scores[n] = uint8(score)
	if at, isKnown := slices.BinarySearch(r.lengths[n.family], prefix.Bits()); !isKnown {
		r.lengths[n.family] = slices.Insert(r.lengths[n.family], at, prefix.Bits())
	}
	return nil
}

func parseHosts(text []byte) (netip.Prefix, error) {
	if slices.Contains(text, '/') {
		return netip.ParsePrefix(string(text))
	}
	address, err := netip.ParseAddr(string(text))
	address = address.Unmap()
	return netip.PrefixFrom(address, address.BitLen()), err
}

// Of returns the score of the smallest network that has a host.
func (r *Reputation) Of(host netip.Addr, category Category) (score uint8, isListed bool) {
	for _, bits := range slices.Backward(r.lengths[family{category, host.Is4()}]) {
		if score, ok := r.scores[networkOf(netip.PrefixFrom(host, bits), category)]; ok {
			return score, true
		}
	}
	return 0, false
}
