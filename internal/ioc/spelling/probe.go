package spelling

import "github.com/pinspot/pinspot/internal/ioc"

// minProbedText is more characters in a row than words, hashes or random digits decode to by chance.
const minProbedText = 16

// A Base64Probe tells whether a text has other text in base64. It is for one goroutine at a time.
type Base64Probe struct{ reader Reader }

// Finds reports whether there is some, be it in ASCII or in UTF-16.
func (p *Base64Probe) Finds(text []byte) bool {
	r := &p.reader
	r.needs.Shortest = minProbedText
	r.views[0].Text = text
	decoded := &r.views[1]
	decoded.reset(&r.views[0], ioc.Base64)
	r.decodeBase64(decoded)
	run := 0
	for _, b := range decoded.Text {
		switch {
		case b == 0:
		case b == '\n' || !isText[b]:
			run = 0
		default:
			run++
		}
		if run == minProbedText {
			return true
		}
	}
	return false
}
