package watchlist

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/transform"
	"github.com/pinspot/pinspot/internal/ioc"
)

// mostURLParts bounds the look-ups for one URL: so many of its starts, at each of so many of its host's names.
const mostURLParts, mostURLHosts = 256, 8

// resource looks up a path on a host, or a whole URL.
func (f *Finder) resource(path, host []byte) {
	if len(path) > 0 && path[0] != '/' {
		parts := ioc.Split(path)
		host, path = withoutUser(parts.Address()), parts.Path
		f.host(host)
	} else if bytes.IndexByte(host, ':') >= 0 {
		host = ioc.Split(host).Address()
	}
	if !f.list.has[ofURL] || len(host) > longestName {
		return
	}
	const longestEscape = len("%00")
	path = path[:min(len(path), longestEscape*f.list.longestURL)]
	f.key = transform.AppendLower(append(f.key[:0], byte(ofURL)), bytes.TrimSuffix(host, []byte(".")))
	pathStart := len(f.key)
	f.key = appendPath(f.key, path)

	f.url = append(f.url[:0], f.key[1:]...)
	seen := f.url
	labels := bytes.Count(seen[:pathStart-1], []byte("."))
	for start := range labelStarts(seen[:pathStart-1]) {
		if start == 0 || labels < mostURLHosts {
			f.urlsAt(seen, start, pathStart-1)
		}
		labels--
	}
}

// urlsAt looks up each start of seen[start:] that ends where a part of its path does.
func (f *Finder) urlsAt(seen []byte, start, pathStart int) {
	key := f.key[start:]
	key[0] = byte(ofURL) // in place of the dot before the name
	tried := 0
	for end := pathStart + 2; end <= min(len(seen), start+f.list.longestURL) && tried < mostURLParts; end++ {
		if end < len(seen) && !isDelimiter(seen[end]) && !isDelimiter(seen[end-1]) {
			continue
		}
		tried++
		for _, id := range f.list.find(&f.found, key[:1+end-start]) {
			if start == 0 || len(ioc.Split(f.list.bytesOf(f.list.indicators[id].stretch)).Scheme) == 0 {
				f.note(id, URL, seen, start, end)
			}
		}
	}
}

func isDelimiter(b byte) bool {
	return b == '/' || b == '?' || b == '&' || b == '#' || b == ';' || b == '='
}
