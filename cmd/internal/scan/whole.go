package scan

import (
	"cmp"
	"crypto"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/input/unpack"
	"github.com/pinspot/pinspot/internal/ioc"
)

var hashForms = map[crypto.Hash]ioc.Form{crypto.MD5: ioc.FileMD5, crypto.SHA1: ioc.FileSHA1, crypto.SHA256: ioc.FileSHA256}

// listHashes returns those of which the set has an indicator.
func (s *Scanner) listHashes() []crypto.Hash {
	return slices.DeleteFunc([]crypto.Hash{crypto.MD5, crypto.SHA1, crypto.SHA256}, func(hash crypto.Hash) bool {
		return !s.set.HasIndicators() || !s.set.HasDigests(hash.Size())
	})
}

// wholeHits returns the hits on the name and the hashes of a part.
func (d *deepScan) wholeHits(place Place, part *unpack.Part) []Hit {
	set := d.worker.scanner.set
	var names nameHits
	// A name is searched as the text that it is in its archive, whose remains lack it.
	d.searchName(part.StoredName, &names)
	if part.StoredName != "" && !strings.Contains(part.StoredName, part.Name) {
		d.searchName(part.Name, &names)
	}
	if set.HasIndicators() && place != (Place{Path: StdinName}) {
		path := place.String()
		names.addAll(set.FindName(path))
		if bare, hasSuffix := strings.CutSuffix(path, part.Suffix); hasSuffix && part.Suffix != "" {
			names.addAll(set.FindName(bare))
		}
	}
	hits := names.distinct()
	for _, digest := range part.Digests() {
		id, isFound := set.FindDigest(digest.Sum)
		if isFound {
			hits = append(hits, Hit{End: digest.Size, Pattern: id, Form: hashForms[digest.Hash]})
		}
	}
	return hits
}

func (d *deepScan) searchName(name string, names *nameHits) {
	if name != "" {
		_, _ = d.search(strings.NewReader(name), 0, names) // the content meets any failure of the engine too
	}
}

// nameHits is the sink of names.
type nameHits struct{ hits []Hit }

func (n *nameHits) Take(w *Window) bool {
	for _, hit := range w.Hits {
		n.hits = append(n.hits, Hit{Pattern: hit.Pattern, Form: ioc.FileName, IsDoubtful: hit.IsDoubtful})
	}
	return true
}

func (n *nameHits) addAll(ids []int) {
	for _, id := range ids {
		n.hits = append(n.hits, Hit{Pattern: id, Form: ioc.FileName})
	}
}

// distinct returns a hit for each pattern, and one beyond doubt if there is any.
func (n *nameHits) distinct() []Hit {
	doubt := func(hit Hit) int {
		if hit.IsDoubtful {
			return 1
		}
		return 0
	}
	slices.SortFunc(n.hits, func(a, b Hit) int { return cmp.Or(a.Pattern-b.Pattern, doubt(a)-doubt(b)) })
	return slices.CompactFunc(n.hits, func(a, b Hit) bool { return a.Pattern == b.Pattern })
}
