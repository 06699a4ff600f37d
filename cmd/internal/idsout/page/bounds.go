package page

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// bounds keep a page within what a browser opens quickly.
type bounds struct {
	alerts, files budget // in number
	details       budget // bytes of transactions
	payloads      budget // bytes of base64
}

// A budget has a reserve for what is rare: the first alerts of each rule, and the files of flows that alerted. So a
// flood cannot push those off the page.
type budget struct{ usual, reserve int }

func (b budget) allows(used int, isRare bool) bool {
	return used < b.usual || isRare && used < b.usual+b.reserve
}

var stockBounds = bounds{
	alerts:   budget{200_000, 50_000},
	files:    budget{100_000, 25_000},
	details:  budget{64 << 20, 16 << 20},
	payloads: budget{32 << 20, 16 << 20},
}

const (
	rareAlerts = 10 // of each rule

	maxFields  = 300     // of a transaction
	maxValue   = 4 << 10 // bytes of a field
	maxSubject = 256     // bytes; the transaction has the rest
)

// leftOut counts what the bounds kept off the page.
type leftOut struct {
	alerts, files     span
	details, payloads uint64
}

func (l *leftOut) lines(b *bounds) (lines []string) {
	add := func(n uint64, noun, remark string, bound string) {
		if n > 0 {
			lines = append(lines, count(n, noun)+fmt.Sprintf(remark, bound))
		}
	}
	add(l.alerts.Count, "alert", " past the first %s, counted above and not listed", number(b.alerts.usual))
	add(l.files.Count, "file", " past the first %s, counted above and not listed", number(b.files.usual))
	add(l.details, "transaction", " past the first %s of them, neither shown nor searched", humanize.IBytes(uint64(b.details.usual)))
	add(l.payloads, "payload", " past the first %s of them, neither shown nor searched", humanize.IBytes(uint64(b.payloads.usual)))
	return lines
}
