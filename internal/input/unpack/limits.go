package unpack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pinspot/pinspot/internal/input"
)

const (
	kib, mib, gib = 1 << 10, 1 << 20, 1 << 30

	// maxHeld is the most of one member that is kept in memory, and maxAhead the most of all that are read ahead.
	maxHeld, maxAhead = 8 * mib, 16 * mib

	// Work is counted in unpacked bytes, with a price for the steps that take time whatever their size.
	memberCost, openingCost, decoderCost = 1 * kib, 16 * kib, 128 * kib
)

type limits struct {
	depth int
	// An archive or a stream may unpack to base bytes, and for each of its own to ratio more. So may what
	// those unpack to in turn, all together, since packing something twice gains little but for a bomb.
	base, ratio int64
	// bonus is on top of the first, for a decoder that gets through a bomb of that size in seconds.
	bonus  int64
	sparse int64
}

var usualLimits = limits{
	depth:  16, // a jar in a war in a compressed layer of a compressed image in a zip takes 7
	base:   1 * gib,
	ratio:  256, // logs pack to a tenth or a fiftieth, and deflate makes a thousandth of zeros
	bonus:  7 * gib,
	sparse: 16 * gib,
}

var (
	errBomb   = errors.New("it unpacks to far more than its size can account for, as a bomb does")
	errSparse = errors.New("it is a sparse file too large to fill in; its data is searched as part of the archive")
)

// An account is what has been unpacked of one archive or compressed stream, at any depth.
type account struct {
	packed         *layer
	level          int
	direct, nested int64
	end            error
}

// A scope is where in a file the walk is.
type scope struct {
	limits   *limits
	depth    int        // archives and compressions
	level    int        // those of them that expand their content
	accounts []*account // outermost first
	// enclosing is how many of the accounts are open also in the archive around the nearest one.
	enclosing int

	isCompressing bool // the nearest archive may compress its members
	isSlow        bool // a decoder on the way here takes long over each byte
	expands       bool // the member in hand is larger than what it is read from
}

// enter returns the scope within content.
func (s scope) enter(content *layer, format *input.Format) (scope, error) {
	if s.depth == s.limits.depth {
		// An archive that holds itself twice would get here again and again.
		err := fmt.Errorf("it is nested more than %d deep", s.limits.depth)
		for _, a := range s.accounts[(len(s.accounts)+1)/2:] {
			a.end = err
		}
		return s, err
	}
	_ = s.spend(costOf(openingCost, format.IsCostly())) // the first step within meets the end
	s.depth++
	s.isCompressing = !format.IsSequential()
	s.isSlow = s.isSlow || format.IsSlow()
	if !format.IsSequential() || len(s.accounts) == 0 {
		s.accounts = append(slices.Clip(s.accounts), &account{packed: content, level: s.level})
	}
	return s, nil
}

func costOf(usual int64, isCostly bool) int64 {
	if isCostly {
		return decoderCost
	}
	return usual
}

func (s scope) ofMember(member input.File) scope {
	s.enclosing = len(s.accounts)
	s.isSlow = s.isSlow || member.IsCostly()
	s.expands = member.IsSparse() || s.isCompressing && !member.IsStored()
	switch {
	case member.IsSparse():
		s.level += 2 // its holes have no ratio at all
	case s.expands:
		s.level++
	}
	return s
}

// total returns the sum of an account to which work in this scope is added, and the limit of that.
func (s scope) total(a *account) (sum *int64, limit int64) {
	limit = s.limits.base + s.limits.ratio*a.packed.sizeSoFar()
	switch {
	case s.level-a.level > 1:
		return &a.nested, limit
	case s.isSlow:
		return &a.direct, limit
	}
	return &a.direct, limit + s.limits.bonus
}

// spend returns the cause if the scope has ended.
func (s scope) spend(work int64) error {
	for _, a := range s.accounts {
		sum, limit := s.total(a)
		*sum += work
		if *sum > limit {
			a.end = errBomb
		}
	}
	return s.cause()
}

// checkSparse refuses a member that would end its archive, since that one can be passed over at no cost.
func (s scope) checkSparse(size int64) error {
	for _, a := range s.accounts {
		sum, limit := s.total(a)
		if size > min(s.limits.sparse, limit-*sum) {
			return errSparse
		}
	}
	return nil
}

func (s scope) cause() error { return firstEnd(s.accounts) }

// isOutermostToEnd reports whether the nearest archive has ended, and the one around it has not.
func (s scope) isOutermostToEnd() bool {
	return s.cause() != nil && firstEnd(s.accounts[:s.enclosing]) == nil
}

func firstEnd(accounts []*account) error {
	for _, a := range accounts {
		if a.end != nil {
			return a.end
		}
	}
	return nil
}

// A meter pays for what it reads, and repeats its first error.
type meter struct {
	ctx       context.Context
	source    io.Reader
	within    scope
	isCharged bool
	err       error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.source.Read(p)
	if m.isCharged && m.err == nil {
		m.err = m.within.spend(int64(n))
	} else if m.isCharged {
		_ = m.within.spend(int64(n)) // nothing of this member is lost by it
	}
	return n, m.err
}
