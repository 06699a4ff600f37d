package patternset

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

const (
	// maxFieldGap is how far from its host the path of a URL is looked for.
	maxFieldGap = 1024
	// fieldOpeners may stand before a field of a log.
	fieldOpeners = " \t\"',;|=>"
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
	default:
		o.Form |= ioc.NoScheme
	}
	f.add(o, min(verdict, f.judge.Verdict(ioc.URL, o.Start, o.End)))
}

// takeHostField looks for the path of a host that stands by itself, in the other fields of its line.
// The hit spans both.
func (f *Finder) takeHostField(h sighting) {
	verdict := f.judge.Verdict(ioc.URL, h.start, h.end)
	if verdict != ioc.Alone {
		return
	}
	from, to := f.fieldsAround(h)
	for at := from; ; at++ {
		slash := bytes.IndexByte(f.text[at:to], '/')
		if slash < 0 {
			return
		}
		at += slash
		if at > 0 && f.text[at-1] != '\n' && strings.IndexByte(fieldOpeners, f.text[at-1]) < 0 {
			continue
		}
		for id, size := range f.pathsAt(h.site, at) {
			if size > len("/") {
				f.takePathField(h, id, at, at+size)
			}
		}
	}
}

// fieldsAround returns the line of a host, or for the Host header of HTTP the line of the request.
func (f *Finder) fieldsAround(h sighting) (from, to int) {
	from = max(0, h.start-maxFieldGap)
	before := f.text[from:h.start]
	if ioc.HasSuffixFold(before, []byte("\nHost: ")) {
		request := before[:max(0, bytes.LastIndex(before, []byte(" HTTP/1.")))]
		return from + bytes.LastIndexByte(request, '\n') + 1, from + len(request)
	}
	after, _, _ := bytes.Cut(f.text[h.end:min(len(f.text), h.end+maxFieldGap)], []byte{'\n'})
	return from + bytes.LastIndexByte(before, '\n') + 1, h.end + len(after)
}

func (f *Finder) takePathField(h sighting, id, start, end int) {
	wanted := ioc.Split(f.set.Text(id))
	if len(h.port) > 0 && !bytes.Equal(h.port, wanted.Port) && !(isDefaultPort(h.port) && isDefaultPort(wanted.Port)) {
		return
	}
	o := Occurrence{Start: min(start, h.start), End: max(end, h.pathStart()), Pattern: id, Form: h.form | ioc.HostAndPath}
	verdict := f.judge.Verdict(ioc.URL, start, end)
	if bytes.Contains(f.text[o.Start:o.End], []byte("},{")) { // two records of JSON in one line
		verdict = min(verdict, ioc.Doubtful)
	}
	f.add(o, verdict)
}
