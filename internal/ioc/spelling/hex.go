package spelling

import "github.com/pinspot/pinspot/internal/ioc/sieve"

// certutil and OpenSSL write a hash as "a9 4a 8f" or "A9:4A:8F".

const (
	hexSeparators = " :-"
	hexStep       = len("a9:")
	// minHexGaps is how many lie between the bytes of the shortest hash.
	minHexGaps = 15
)

var separatorSieve = sieve.Of(hexSeparators)

func (r *Reader) joinHex(v *View) {
	text := v.parent.Text
	gaps := r.mark(0, separatorSieve, text)
	gaps.KeepRuns(minHexGaps, hexStep)
	for gap := gaps.Next(0); gap >= 0; {
		start := max(0, gap-2)
		if !isHexByte(text, start) {
			start = gap + 1
		}
		end := hexEnd(text, start)
		if end-start > minHexGaps*hexStep {
			v.beginStretch()
			for at := start; at < end; at += hexStep {
				v.copy(at, at+2)
			}
		}
		gap = gaps.Next(max(end, gap+1))
	}
}

// hexEnd returns the end of the bytes from start that have the same sign between them.
func hexEnd(text []byte, start int) int {
	if !isHexByte(text, start) {
		return start
	}
	end := start + 2
	for isHexByte(text, end+1) && text[end] == text[start+2] {
		end += hexStep
	}
	return end
}

// isHexByte reports whether two hex digits stand by themselves.
func isHexByte(text []byte, at int) bool {
	isPair := at+2 <= len(text) && isHexDigit[text[at]] && isHexDigit[text[at+1]]
	return isPair && (at == 0 || !isAlphanumeric[text[at-1]]) && (at+2 == len(text) || !isAlphanumeric[text[at+2]])
}
