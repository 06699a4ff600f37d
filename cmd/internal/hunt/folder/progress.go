package folder

import "time"

// State is how far a hunt has come.
type State string

// The states of a hunt. It ends in one of the last four.
const (
	Planning   State = "planning" // and searching what has been listed
	Running    State = "running"
	Complete   State = "complete"
	Incomplete State = "incomplete" // some files could not be searched
	Cancelled  State = "cancelled"
	Failed     State = "failed"
)

// HasEnded reports whether the state is final.
func (s State) HasEnded() bool { return s != Planning && s != Running }

// Progress is the account of a hunt, and in the end its outcome.
type Progress struct {
	State   State  `json:"state"`
	Planned Amount `json:"planned"`
	// IsPartlyListed says that Planned is not all of the archive.
	IsPartlyListed bool  `json:"partly_listed,omitempty"`
	Done           Tally `json:"done"`
	// Error is why the hunt failed.
	Error string    `json:"error,omitempty"`
	Ended time.Time `json:"ended,omitzero"`
}

// Amount is a quantity of work.
type Amount struct {
	Shards int   `json:"shards"`
	Files  int64 `json:"files"`
	Bytes  int64 `json:"bytes"` // as stored, before decompression
	// Bundled are the shards that are in the bundle of the one before.
	Bundled int `json:"bundled_shards,omitempty"`
}

// Bundles returns how many the shards make.
func (a Amount) Bundles() int { return a.Shards - a.Bundled }

func (a *Amount) add(other Amount) {
	a.Shards += other.Shards
	a.Files += other.Files
	a.Bytes += other.Bytes
	a.Bundled += other.Bundled
}

// Tally is the work that has been done, and what came of it. Its size is bounded.
type Tally struct {
	Amount
	Records  int64 `json:"records"` // matches or alerts
	Failures int64 `json:"failures"`
	// Examples are some of the failures, cut short.
	Examples []Failure `json:"failure_examples,omitempty"`
}

// Failure says why a file, or a member of it, was not searched to its end.
type Failure struct {
	Path   Path   `json:"path"`
	Member Path   `json:"member,omitempty"` // if only that has failed
	Reason string `json:"reason"`
}

func (f Failure) Error() string {
	if f.Member == "" {
		return string(f.Path) + ": " + f.Reason
	}
	return string(f.Path) + "/" + string(f.Member) + ": " + f.Reason
}

const (
	maxExamples    = 20
	maxExampleText = 300
)

// Add counts other in.
func (t *Tally) Add(other Tally) {
	t.add(other.Amount)
	t.Records += other.Records
	t.Failures += other.Failures
	t.Examples = append(t.Examples, other.Examples[:min(len(other.Examples), maxExamples-len(t.Examples))]...)
}

// Fail counts a failure in.
func (t *Tally) Fail(f Failure) {
	t.Add(Tally{Failures: 1, Examples: []Failure{{shorten(f.Path), shorten(f.Member), shorten(f.Reason)}}})
}

func shorten[T ~string](text T) T {
	if len(text) <= maxExampleText {
		return text
	}
	return text[:maxExampleText/2] + "..." + text[len(text)-maxExampleText/2:]
}
