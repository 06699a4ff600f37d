package patternset

import (
	"bytes"
	"cmp"
	"iter"
	"net/url"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/ioc"
)

// sites are the URLs of a set by host. The matcher finds a host, whatever stands around it, and the
// paths of its site are then looked up.
type sites struct {
	ends  []uint32 // by site: where its paths end
	paths textList // in order within a site
	ids   []uint32 // by path
}

// A page is a URL under one spelling of its path.
type page struct {
	site, id uint32
	path     []byte
}

func (c *compiler) addSites() {
	hosts := make([][]byte, 0, len(c.urls))
	rules := make([]rule, 0, len(c.urls))
	pages := make([]page, 0, len(c.urls))
	seen := newLatest(len(c.urls))
	siteOf := make([]uint32, len(c.urls))
	for i, id := range c.urls {
		parts := ioc.Split(c.patterns[id])
		name := bytes.ToLower(parts.Host)
		earlier, isKnown := seen.swap(name, uint32(i), func(other uint32) bool {
			return rules[siteOf[other]] == c.rules[id] && bytes.Equal(hosts[siteOf[other]], name)
		})
		siteOf[i] = siteOf[earlier]
		if !isKnown {
			siteOf[i] = uint32(len(hosts))
			hosts = append(hosts, name)
			rules = append(rules, c.rules[id])
			c.addEntry(name, host, siteOf[i], c.rules[id])
			c.addEntry(ioc.OtherScript(name), hostInOtherScript, siteOf[i], c.rules[id])
		}
		for _, path := range spellingsOfPath(parts.Path) {
			if c.rules[id]&ignoresCase != 0 {
				path = appendLower(nil, path)
			}
			c.survey.addBytes(path)
			pages = append(pages, page{siteOf[i], id, path})
		}
	}
	c.sites = indexPages(pages, len(hosts))
}

// spellingsOfPath allows for a text that has lost the escapes of a path, or the slash that is all of it.
func spellingsOfPath(path []byte) [][]byte {
	if string(path) == "/" {
		return [][]byte{path, nil}
	}
	if bytes.IndexByte(path, '%') < 0 {
		return [][]byte{path}
	}
	plain, err := url.PathUnescape(string(path))
	if err != nil {
		return [][]byte{path}
	}
	return [][]byte{path, []byte(plain)}
}

// appendLower keeps each character at its offset.
func appendLower(lower, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r != utf8.RuneError && utf8.RuneLen(unicode.ToLower(r)) == size {
			lower = utf8.AppendRune(lower, unicode.ToLower(r))
		} else {
			lower = append(lower, text[:size]...)
		}
		text = text[size:]
	}
	return lower
}

func indexPages(pages []page, siteCount int) sites {
	slices.SortFunc(pages, func(a, b page) int {
		if a.site != b.site {
			return cmp.Compare(a.site, b.site)
		}
		return cmp.Or(bytes.Compare(a.path, b.path), cmp.Compare(a.id, b.id))
	})
	s := sites{ends: make([]uint32, siteCount), ids: make([]uint32, len(pages))}
	for i, p := range pages {
		s.ends[p.site] = s.paths.add(p.path) + 1
		s.ids[i] = p.id
	}
	return s
}

func (s *sites) start(site int) int {
	if site == 0 {
		return 0
	}
	return int(s.ends[site-1])
}

// anyID returns a URL of the site. They all have the same rule.
func (s *sites) anyID(site int) int { return int(s.ids[s.start(site)]) }

// prefixes yields the URLs of a site whose path text starts with, and the length of that path.
func (s *sites) prefixes(site int, text []byte) iter.Seq2[int, int] {
	return func(yield func(id, size int) bool) {
		first, rest := s.start(site), text
		for count := int(s.ends[site]) - first; ; count-- {
			// Any path that rest starts with is a start of the last one that does not sort after it.
			count = sort.Search(count, func(i int) bool { return bytes.Compare(s.paths.at(uint32(first+i)), rest) > 0 })
			if count == 0 {
				return
			}
			path := s.paths.at(uint32(first + count - 1))
			rest = rest[:commonPrefix(path, rest)]
			if len(rest) == len(path) && !yield(int(s.ids[first+count-1]), len(path)) {
				return
			}
		}
	}
}

func commonPrefix(a, b []byte) (size int) {
	for size < min(len(a), len(b)) && a[size] == b[size] {
		size++
	}
	return size
}
