package spelling

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

// Base64 may start anywhere in a run of its digits, as after "key/", so each of the four phases is
// tried. Few need decoding: three digits in four hold the top bit of a byte, which is clear in ASCII.

const (
	base64Digits = letters + digits + "+/-_" // with the two of URLs
	phases       = 4
	digitBits    = 6
	noDigit      = 0xff

	minDigitRun, maxDigitRun = 4, 24
	// A shorter line is not taken to go on in the next.
	minWrappedLine = 40
	maxIndent      = 16
)

// usualWidths are those of wrapped lines. Other lines may be separate texts, and are also read so.
var usualWidths = []int{60, 64, 72, 76}

var digitValues = func() (values [256]byte) {
	for b := range values {
		values[b] = noDigit
	}
	for value, b := range []byte(base64Digits) {
		values[b] = byte(value)
	}
	values['-'], values['_'] = values['+'], values['/']
	return values
}()

// asciiDigits mark the digits that keep to ASCII at each place of a group. The last takes them all.
var asciiDigits = func() (sieves [phases]*sieve.Sieve) {
	for place, topBit := range [phases]byte{1 << 5, 1 << 3, 1 << 1, 0} {
		allowed := slices.DeleteFunc([]byte(base64Digits), func(b byte) bool { return digitValues[b]&topBit != 0 })
		sieves[place] = sieve.Of(string(allowed))
	}
	return sieves
}()

func (r *Reader) decodeBase64(v *View) {
	text := v.parent.Text
	digitRun := r.needs.Shortest*8/digitBits - 1
	var byPlace [phases]sieve.Bitmap
	for place, s := range asciiDigits {
		if digitRun < minDigitRun {
			s = asciiDigits[phases-1]
		}
		byPlace[place] = r.mark(place, s, text)
	}
	r.decodeWrapped(v, byPlace[phases-1])

	runs := r.copyOf(phases, byPlace[0]) // for its size
	for phase := range phases {
		selectPhase(runs, &byPlace, phase)
		runs.KeepRuns(min(max(digitRun, minDigitRun), maxDigitRun), 1)
		for at := runs.Next(0); at >= 0; {
			start, end := digitsStart(text, at), digitsEnd(text, at)
			v.beginStretch()
			v.doubtful = opensLine(text, start) && nextLine(text, start, end) >= 0
			v.addBase64(start, end, (start+phases-phase)%phases)
			at = runs.Next(end)
		}
	}
}

// selectPhase marks the digits that keep to ASCII if groups start at phase, and every fourth place from it.
func selectPhase(marks sieve.Bitmap, byPlace *[phases]sieve.Bitmap, phase int) {
	const everyFourth uint64 = 0x1111111111111111
	var masks [phases]uint64
	for place := range masks {
		masks[place] = everyFourth << ((phase + place) % phases)
	}
	first, second, third, unread := byPlace[0], byPlace[1], byPlace[2], byPlace[3]
	for i := range marks {
		marks[i] = (first[i]&masks[0] | second[i]&masks[1] | third[i]&masks[2] | masks[3]) & unread[i]
	}
}

// decodeWrapped reads the base64 that spans lines, in every phase, and takes it off the unread digits.
func (r *Reader) decodeWrapped(v *View, unread sieve.Bitmap) {
	text := v.parent.Text
	long := r.copyOf(phases, unread)
	long.KeepRuns(minWrappedLine, 1)
	for start := long.Next(0); start >= 0; {
		firstEnd := digitsEnd(text, start)
		end := firstEnd
		followsWholeLine := false
		for line := start; line >= 0; line = nextLine(text, line, end) {
			end = digitsEnd(text, line)
			isWhole := slices.Contains(usualWidths, end-line) && opensLine(text, line) && nextLine(text, line, end) >= 0
			if isWhole || followsWholeLine {
				unread.Clear(line, end)
			}
			followsWholeLine = isWhole
		}
		for place := 0; place < phases && end > firstEnd; place++ {
			v.beginStretch()
			v.addBase64(start, end, place)
		}
		start = long.Next(end)
	}
}

// nextLine returns where the digits from start to end go on after a line break, or -1.
func nextLine(text []byte, start, end int) int {
	rest, isBreak := bytes.CutPrefix(bytes.TrimPrefix(text[end:], []byte{'\r'}), []byte{'\n'})
	next := len(text) - len(rest)
	for limit := min(next+maxIndent, len(text)); next < limit && isIndent(text[next]); {
		next++
	}
	if end-start < minWrappedLine || !isBreak || next == len(text) || digitValues[text[next]] == noDigit {
		return -1
	}
	return next
}

func isIndent(b byte) bool { return b == ' ' || b == '\t' }

func opensLine(text []byte, at int) bool {
	before := bytes.TrimRight(text[max(0, at-maxIndent-1):at], " \t")
	return at == 0 || bytes.HasSuffix(before, []byte{'\n'})
}

func digitsStart(text []byte, at int) int {
	for at > 0 && digitValues[text[at-1]] != noDigit {
		at--
	}
	return at
}

func digitsEnd(text []byte, at int) int {
	for at < len(text) && digitValues[text[at]] != noDigit {
		at++
	}
	return at
}

// addBase64 decodes the digits from start to end, of which the first has this place in its group.
func (v *View) addBase64(start, end, place int) {
	text := v.parent.Text[:end]
	rest := leftover{count: -((phases - place) % phases * digitBits % 8)}
	for at := start; at < end; {
		// A segment starts with the first byte that begins in its line.
		firstWhole := (8 - rest.count) % 8
		v.beginSegment(at, rate{source: 8, decoded: digitBits, lead: uint8(firstWhole)})
		if rest.count > 0 {
			v.segments[len(v.segments)-1].at++
		}
		var read int
		v.Text, read = rest.decode(v.Text, text[at:])
		at += read
		for at < end && digitValues[text[at]] == noDigit {
			at++
		}
	}
}

// leftover is the bits that are not yet a byte. A count below zero drops the rest of one that began earlier.
type leftover struct {
	bits  uint
	count int
}

// decode appends the bytes of the digits with which text starts.
func (l *leftover) decode(decoded, text []byte) (_ []byte, read int) {
	for ; read < len(text); read++ {
		for l.count == 0 && read+phases < len(text) {
			group := text[read : read+phases]
			a, b, c, d := digitValues[group[0]], digitValues[group[1]], digitValues[group[2]], digitValues[group[3]]
			if a|b|c|d == noDigit {
				break
			}
			decoded = append(decoded, a<<2|b>>4, b<<4|c>>2, c<<6|d)
			read += phases
		}
		value := digitValues[text[read]]
		if value == noDigit {
			break
		}
		l.bits = l.bits<<digitBits | uint(value)
		l.count += digitBits
		if l.count >= 8 {
			l.count -= 8
			decoded = append(decoded, byte(l.bits>>l.count))
		}
	}
	return decoded, read
}
