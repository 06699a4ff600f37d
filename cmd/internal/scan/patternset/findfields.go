package patternset

import (
	"bytes"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

const (
	// The path of a URL is looked for within this many bytes of its host, and this many paths, on each side.
	maxFieldGap, maxPathFields = 1024, 4
	// fieldOpeners may stand before a field of a log.
	fieldOpeners = " \t\n\"',;|=>"
)

// takeHostField looks for the path of a host that stands by itself, in the other fields of its line.
// The hit spans both.
func (f *Finder) takeHostField(h sighting) {
	if f.judge.Verdict(ioc.URL, h.start, h.end) != ioc.Alone {
		return
	}
	from, to := f.fieldsAround(h)
	for at, left := min(h.start, to), maxPathFields; left > 0; {
		slash := bytes.LastIndexByte(f.text[from:at], '/')
		if slash < 0 {
			break
		}
		at = from + slash
		left = f.takeSlash(h, at, left)
	}
	for at, left := h.end, maxPathFields; left > 0 && at < to; at++ {
		slash := bytes.IndexByte(f.text[at:to], '/')
		if slash < 0 {
			break
		}
		at += slash
		left = f.takeSlash(h, at, left)
	}
}

// takeSlash returns how many more paths to look at on its side: none after a hit.
func (f *Finder) takeSlash(h sighting, at, left int) int {
	if at > 0 && strings.IndexByte(fieldOpeners, f.text[at-1]) < 0 {
		return left
	}
	for id, size := range f.pathsAt(h.site, at) {
		if size > len("/") && f.takePathField(h, id, at, at+size) {
			left = 0
		}
	}
	return left - 1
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

func (f *Finder) takePathField(h sighting, id, start, end int) (isHit bool) {
	wanted := ioc.Split(f.set.Text(id))
	areDefault := isDefaultPort(h.port) && isDefaultPort(wanted.Port)
	if len(h.port) > 0 && !bytes.Equal(h.port, wanted.Port) && !areDefault {
		return false
	}
	o := Occurrence{Start: min(start, h.start), End: max(end, h.pathStart()), Pattern: id, Form: h.form | ioc.HostAndPath}
	verdict := f.judge.Verdict(ioc.URL, start, end)
	if bytes.Contains(f.text[o.Start:o.End], []byte("},{")) { // two records of JSON in one line
		verdict = min(verdict, ioc.Doubtful)
	}
	f.add(o, verdict)
	return verdict != ioc.PartOfOther
}
