package technique

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/words"
)

// Witness is where evidence comes from, which decides how much it can claim.
type Witness uint8

// The witnesses.
const (
	Trace  Witness = iota // counts all that a loop did
	Replay                // follows it from a sample for some rounds
	Code                  // shows what it would do
)

// Facts are the figures of the evidence. Those that a witness cannot give are zero.
type Facts struct {
	Lines            int
	Repeats, Flushes uint64
	Span             uint64 // in instructions

	// Without a SetSize, eviction was by sheer volume.
	Sets, SetSize, Level int
	Stride               uint64 // in bytes
	Walk                 Walk

	// IsUndecided means that the timed lines may or may not be the flushed ones.
	IsUndecided bool
}

// Evidence says in whole sentences what a witness saw of an attack.
func (k Kind) Evidence(witness Witness, facts Facts) (sentences []string) {
	phrases := facts.phrases()
	for _, sentence := range k.row().evidence[witness] {
		sentences = append(sentences, phrases.Replace(sentence))
	}
	return sentences
}

func (f Facts) phrases() *strings.Replacer {
	evictionSet := "more memory than the cache holds"
	if f.SetSize > 0 {
		evictionSet = fmt.Sprintf("%d lines that collide in one set of L%d", f.SetSize, f.Level)
	}
	flushedLines := "the lines that it flushes"
	if f.IsUndecided {
		flushedLines = "lines that it may have flushed: the code alone does not settle it"
	}
	return strings.NewReplacer(
		"{lines}", words.Plural(uint64(f.Lines), "cache line"),
		"{repeats}", words.Number(f.Repeats),
		"{flushes}", words.Number(f.Flushes),
		"{span}", words.Plural(f.Span, "instruction"),
		"{sets}", words.Plural(uint64(f.Sets), "eviction set"),
		"{set size}", strconv.Itoa(f.SetSize),
		"{walk}", f.describeWalk(),
		"{eviction set}", evictionSet,
		"{flushed lines}", flushedLines,
	)
}
