package inspect

import (
	"math"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

const (
	entropyCost = 3000 // for the logarithms
	lookupCost  = 120  // in a set too large for the cache
	captureCost = 200

	// MaxCaptured is how many bytes of a group are kept.
	MaxCaptured = 4096
)

// testParticulars runs the steps that few rules have, and returns the new cursor.
func (in *Inspector) testParticulars(step *rule.Step, data []byte, from, cursor int) (_ int, ok bool) {
	start := from + in.value(step.Offset)
	end := start + in.value(step.Length)
	if start < 0 || end > len(data) {
		return cursor, false
	}
	if end == start {
		end = len(data)
	}
	switch step.Kind {
	case rule.Entropy:
		return cursor, in.testEntropy(&step.Entropy, data[start:end])
	case rule.ASN1:
		return cursor, in.hasFaultyElement(&step.ASN1, data[start:])
	case rule.Element:
		return moveAtElement(&step.Element, data, cursor)
	default:
		return cursor, len(data) > 0 && in.lookUp(step.Set, data)
	}
}

func (in *Inspector) testEntropy(test *rule.EntropyTest, data []byte) bool {
	if !in.pay(entropyCost + limit.Work(len(data))) {
		return false
	}
	bits := entropyOf(data)
	if !test.Holds(bits) {
		return false
	}
	in.Captured = append(in.Captured, rule.Captured{Keeper: rule.InFlow, Name: test.Name, Text: strconv.FormatFloat(bits, 'g', -1, 64)})
	return true
}

// entropyOf returns Shannon's, in bits for each byte.
func entropyOf(data []byte) (bits float64) {
	var counts [256]int
	for _, b := range data {
		counts[b]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(data))
			bits -= float64(share * math.Log2(share)) // the conversion keeps processors from fusing the two
		}
	}
	return bits
}

// lookUp passes any value for a set that rules change, and leaves it in Deferred.
func (in *Inspector) lookUp(use *rule.SetUse, value []byte) bool {
	if !in.pay(lookupCost*limit.Work(use.Set.Lookups(value, use.Subdomains)) + limit.Work(len(value))) {
		return false
	}
	if use.Set.Changes {
		in.Deferred = value
		return true
	}
	entry, isListed := use.Set.Find(value, use.Subdomains)
	switch {
	case !isListed || use.Operator == rule.IsNotSet:
		return isListed == (use.Operator == rule.IsSet)
	case use.Score != nil:
		return use.Score.Holds(uint64(entry))
	}
	if context := use.Set.Context(entry); context != "" && use.Context != (rule.Name{}) {
		in.Captured = append(in.Captured, rule.Captured{Keeper: rule.InAlert, Name: use.Context, Text: context, IsJSON: true})
	}
	return true
}

// capture copies the groups of the match that was just found in a subject.
func (in *Inspector) capture(captures []rule.Capture, subject []byte) {
	for _, c := range captures {
		text, isSet := in.group(subject, c.Group)
		if c.NameGroup > 0 {
			name, _ := in.group(subject, c.NameGroup)
			c.Name = rule.TextVariable.Named(name)
		}
		if isSet {
			in.Captured = append(in.Captured, rule.Captured{Keeper: c.Keeper, Name: c.Name, Text: text})
		}
	}
}

func (in *Inspector) group(subject []byte, number int) (_ string, isSet bool) {
	text, isSet := in.machine.Group(subject, number)
	if len(text) > MaxCaptured {
		text = text[:MaxCaptured]
		in.Hits[limit.Message]++
	}
	in.Work -= captureCost + limit.Work(len(text))
	return string(text), isSet
}
