package report

import "github.com/pinspot/pinspot/locate/internal/technique"

// The values of [Finding.Kind]. Later releases add more, so ask [Finding.IsAttack] which are attacks.
const (
	FlushReload = "flush+reload" // times the reload of lines that it flushed
	FlushFlush  = "flush+flush"  // times the flush itself
	PrimeProbe  = "prime+probe"  // times a walk over lines that fill one set of the cache
	EvictReload = "evict+reload" // times the reload of a line that it pushed out with others
	Hammer      = "hammer"       // flushes and reloads a few lines, as Rowhammer does
	TimedLoad   = "timed-load"   // is half of an attack: times loads of a shared line, and never removes it
	FlushOnly   = "flush-only"   // is the other half: flushes the same clean lines, and never loads them
	MissHotspot = "miss-hotspot" // is no attack, and misses the cache badly
)

// IsAttack reports whether the finding is of an attack, or of the shape of one. It is false for a
// kind that this release does not know.
func (f *Finding) IsAttack() bool { return technique.Kind(f.Kind).Class() == technique.Attack }

// Title returns the name by which people know a kind of finding.
func (f *Finding) Title() string { return technique.Kind(f.Kind).Title() }

// Explanation says in a sentence what a kind of finding is, for a reader who does not know it.
func (f *Finding) Explanation() string { return technique.Kind(f.Kind).Explanation() }

// FileSID returns the signature id under which an intrusion detector alerts on a file with this
// finding. Every attack has one, and no other kind.
func (f *Finding) FileSID() (sid uint32, ok bool) { return technique.Kind(f.Kind).FileSID() }
