package patternset

import (
	"bytes"
	"iter"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
)

var defaultPorts = []string{"", ":80", ":443", ":21"}

func isDefaultPort(port []byte) bool { return slices.Contains(defaultPorts, string(port)) }

// A sighting is the host of a site in the text.
type sighting struct {
	site       int
	start, end int
	port       []byte
	form       ioc.Form
}

func (h sighting) pathStart() int { return h.end + len(h.port) }

func (f *Finder) takeHost(site, start, end int, form ioc.Form) {
	h := sighting{site, start, end, ioc.PortAt(f.text[end:]), form}
	for id, size := range f.pathsAt(site, h.pathStart()) {
		f.takeURL(h, id, size)
	}
	isField := !bytes.HasSuffix(f.text[:start], []byte{'/'}) && !bytes.HasPrefix(f.text[h.pathStart():], []byte{'/'})
	if isField && ioc.NameStart(f.text, start) == start {
		f.takeHostField(h)
	}
}

// pathsAt yields the URLs of a site whose path stands at start, and its length.
func (f *Finder) pathsAt(site, start int) iter.Seq2[int, int] {
	rest := f.text[start:]
	if f.set.rules[f.set.sites.anyID(site)]&ignoresCase != 0 {
		f.lower = appendLower(f.lower[:0], rest[:min(len(rest), f.set.verbatimLen())])
		rest = f.lower
	}
	return f.set.sites.prefixes(site, rest)
}

// takeURL takes a host that is followed by the path of one of its URLs.
func (f *Finder) takeURL(h sighting, id, pathSize int) {
	wanted := ioc.Split(f.set.Text(id))
	o := Occurrence{Start: h.start, End: h.pathStart() + pathSize, Pattern: id, Form: h.form}
	verdict := ioc.Alone
	switch {
	case pathSize < len(wanted.Path) && pathSize == 0 && bytes.HasPrefix(f.text[o.End:], []byte{'/'}):
		return // the same URL hits with its slash
	case bytes.Equal(h.port, wanted.Port):
	case len(wanted.Path) == 0 && len(wanted.Port) == 0:
		o.End = h.end
	case isDefaultPort(h.port) && isDefaultPort(wanted.Port):
		o.Form |= ioc.DefaultPort
	case pathSize == 0 && len(wanted.Port) > 0:
		o.End = h.end
		o.Form |= ioc.NoPort
		verdict = withoutItsPort(h.port)
	default:
		return
	}
	before := f.text[:h.start]
	switch {
	case ioc.HasSuffixFold(before, wanted.Scheme):
		o.Start -= len(wanted.Scheme)
	case ioc.SchemeBefore(before) > 0:
		o.Start -= ioc.SchemeBefore(before)
		o.Form |= ioc.OtherScheme
	case ioc.NameStart(f.text, h.start) < h.start:
		return // a host below this one has other pages
	case pathSize <= len("/") && !bytes.ContainsAny(wanted.Host, ".["):
		return // all that is left is a word
	default:
		o.Form |= ioc.NoScheme
	}
	f.add(o, min(verdict, f.judge.Verdict(ioc.URL, o.Start, o.End)))
}
