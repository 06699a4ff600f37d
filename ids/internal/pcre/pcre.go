// Package pcre runs the Perl-style regular expressions of rules on bytes, as PCRE2 does without UTF.
//
// It backtracks, since rules use references and look-around. The engine is Pinspot's own because an attacker
// writes the subject: it counts its steps against an allowance, where libraries can only watch the clock.
package pcre

import (
	"errors"
	"fmt"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// Flags are the letters after a pattern that change what it matches.
type Flags struct {
	IgnoreCase, DotAll, Multiline, Extended bool // i, s, m, x
	Anchored, DollarAtEnd, Ungreedy         bool // A, E, G

	Captures bool // the groups of a match are wanted
}

// A Regex is safe for concurrent use.
type Regex struct {
	Anchored bool // what it matches may depend on where the subject starts
	SeesEnd  bool // it may match a subject that is cut short, and not the whole

	program func() *program
	groups  int32
	names   map[string]int32
}

// maxInstructions bounds a pattern with its counted groups spelt out. PCRE2 takes less.
const maxInstructions = 1 << 18

// Compile checks a pattern. Most never meet their literal, so the code is made at the first use.
func Compile(pattern string, flags Flags) (*Regex, error) {
	parsed, err := parse(pattern, flags)
	if err != nil {
		return nil, err
	}
	if parsed.root.instructions() > maxInstructions {
		return nil, fmt.Errorf("with its repeated groups spelt out, the pattern has more than %d parts", maxInstructions)
	}
	re := &Regex{Anchored: parsed.seesStart, SeesEnd: parsed.seesEnd, groups: parsed.groups}
	if flags.Captures {
		re.names = parsed.names
	}
	re.program = sync.OnceValue(func() *program {
		parsed, _ := parse(pattern, flags) // it has passed once
		parsed.readsGroups = parsed.readsGroups || flags.Captures
		code := compile(parsed)
		code.addShortCuts(parsed.root)
		return code
	})
	return re, nil
}

// ErrGaveUp is the error of a search that ran out of work, or of room for places to go back to.
var ErrGaveUp = errors.New("the search was given up")

// Find returns the first match that starts at from or later; start is negative if there is none.
func (m *Machine) Find(re *Regex, subject []byte, from int, allowance *limit.Work) (start, end int, err error) {
	return m.find(re.program(), subject, from, allowance)
}
