// Package spelling undoes the ways in which evidence encodes text: UTF-16, escapes, DNS names, base64.
//
// No file has an encoding here. Every place that looks like one of these is decoded into a View, which
// the caller searches as it does the text, and views are decoded in their turn. So a million
// indicators stay a million patterns, and each is found in every form. What is found at a place
// depends only on the bytes within Needs.Margin of it, so a text may come in overlapping pieces.
package spelling

import (
	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

// maxDepth allows for an escaped URL in UTF-16 in base64 in JSON.
const maxDepth = 4

// Needs say what is sought, which spares the decoding of what cannot hold it.
type Needs struct {
	Alphabet  [256]bool // the bytes that it is made of
	Shortest  int       // each indicator has a run of this many ASCII bytes
	Margin    int       // an occurrence and its neighbours lie within this many bytes of any part of it
	HasHashes bool
	Base64    bool
}

// A Reader makes views. It reuses their memory, and is for one goroutine at a time.
type Reader struct {
	needs    Needs
	oddities *sieve.Sieve
	decoders []decoder
	views    [maxDepth + 1]View
	scratch  [phases + 1]sieve.Bitmap
}

// A decoder fills a view from its parent.
type decoder struct {
	form   ioc.Form
	decode func(r *Reader, v *View)
}

// NewReader returns a reader for what is sought.
func NewReader(needs Needs) *Reader {
	r := &Reader{needs: needs}
	for _, b := range []byte(base64Digits + "\r\n") {
		r.needs.Alphabet[b] = r.needs.Alphabet[b] || needs.Base64
	}
	r.oddities = sieve.New(append(r.escapeRules(), dnsLogEnd)...)
	for i := range families {
		r.decoders = append(r.decoders, decoder{families[i].form, families[i].decode})
	}
	r.decoders = append(r.decoders,
		decoder{ioc.UTF16LE, (*Reader).decodeUTF16},
		decoder{ioc.UTF8, (*Reader).unfoldPairs},
		decoder{ioc.DNSWire, (*Reader).decodeDNSWire},
		decoder{ioc.DNSLog, (*Reader).decodeDNSLog})
	if needs.HasHashes {
		r.decoders = append(r.decoders, decoder{ioc.Separated, (*Reader).joinHex})
	}
	if needs.Base64 {
		r.decoders = append(r.decoders, decoder{ioc.Base64, (*Reader).decodeBase64})
	}
	return r
}

// A Piece is a part of an input.
type Piece struct {
	Text     []byte
	Offset   int64
	WasUTF16 bool // the input has been converted from that
}

// Read calls visit with each view of a piece. A view lasts for that call.
func (r *Reader) Read(p Piece, visit func(*View)) {
	root := &r.views[0]
	root.Text = p.Text
	root.isOdd = p.Offset%2 != 0
	root.wasUTF16 = p.WasUTF16
	r.descend(0, visit)
}

func (r *Reader) descend(depth int, visit func(*View)) {
	parent, v := &r.views[depth], &r.views[depth+1]
	parent.survey(r.oddities)
	for _, d := range r.decoders {
		v.reset(parent, d.form)
		d.decode(r, v)
		if len(v.Text) == 0 {
			continue
		}
		visit(v)
		if depth+1 < maxDepth {
			r.descend(depth+1, visit)
		}
	}
}

// mark uses one of the reader's bitmaps, which last only while one decoder runs.
func (r *Reader) mark(slot int, s *sieve.Sieve, text []byte) sieve.Bitmap {
	r.scratch[slot] = s.Mark(text, r.scratch[slot])
	return r.scratch[slot]
}

func (r *Reader) copyOf(slot int, marks sieve.Bitmap) sieve.Bitmap {
	r.scratch[slot] = append(r.scratch[slot][:0], marks...)
	return r.scratch[slot]
}

const (
	digits    = "0123456789"
	hexDigits = digits + "ABCDEFabcdef"
	letters   = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

var (
	isHexDigit     = sieve.ClassOf(hexDigits)
	isAlphanumeric = sieve.ClassOf(letters + digits)
	isLabelByte    = sieve.ClassOf(letters + digits + "-_")
)
