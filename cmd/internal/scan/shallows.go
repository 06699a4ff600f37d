package scan

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/internal/input"
)

// sampleSize is how much of the start of each input is looked at for base64, without Options.Deep.
const sampleSize = 64 << 10

// Shallows are what a scan has left that one with Options.Deep would look into.
type Shallows struct {
	Archives input.Tally // of ErrUnopened, which the caller counts
	Hashes   bool        // some indicators could be those of files
	Base64   bool        // an input has text in it
}

// Shallows returns them for the inputs so far.
func (s *Scanner) Shallows() Shallows {
	return Shallows{Hashes: !s.options.Deep && len(s.hashes()) > 0, Base64: s.hasSeenBase64.Load()}
}

func (w *worker) sampleBase64() {
	s, p := w.scanner, w.piece
	if !s.options.Deep && p.from == 0 && !s.hasSeenBase64.Load() && w.base64.Finds(p.data[:min(len(p.data), sampleSize)]) {
		s.hasSeenBase64.Store(true)
	}
}

// String returns the line that says so, or "" if there is nothing to say.
func (s Shallows) String() string {
	var steps []string
	if s.Archives.Count > 0 {
		steps = append(steps, "open "+english.Plural(int(s.Archives.Count), "archive", "")+" ("+s.Archives.Listing()+")")
	}
	if s.Hashes {
		steps = append(steps, "compare the hash indicators with the files' own hashes")
	}
	if s.Base64 {
		steps = append(steps, "read the base64 in the files")
	}
	if steps == nil {
		return ""
	}
	return "--deep would also " + strings.Join(steps, ", and ")
}
