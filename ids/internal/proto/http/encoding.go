package http

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/coding"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// codings has nil for the names that servers give to a body as it is.
var codings = map[string]*coding.Coding{
	"gzip": coding.Gzip, "x-gzip": coding.Gzip, "deflate": coding.Deflate, "x-deflate": coding.Deflate,
	"br": coding.Brotli, "zstd": coding.Zstd, "lzma": coding.LZMA,
	"identity": nil, "none": nil, "utf-8": nil, "binary": nil, "": nil,
}

// parseCodings returns those that a Content-Encoding header lists, outermost first, and whether it lists nothing else.
func parseCodings(header []byte) (list []*coding.Coding, isPlain bool) {
	const longestList = 256
	if len(header) == 0 {
		return nil, true
	}
	isPlain = len(header) <= longestList
	for word := range bytes.SplitSeq(transform.AppendLower(nil, header[:min(len(header), longestList)]), []byte(",")) {
		c, isKnown := codings[string(bytes.Trim(word, " \t"))]
		if !isKnown && bytes.Contains(word, []byte("br")) { // the others can be told by their content
			c = coding.Brotli
		}
		if c != nil {
			list = append(list, c)
		}
		isPlain = isPlain && isKnown
	}
	slices.Reverse(list)
	return list, isPlain
}

// CodingEvents are those that a version of HTTP raises for a compressed body.
type CodingEvents struct{ Failed, Odd, TooDeep, Bomb *app.Event }

// List returns them for a Protocol.
func (e *CodingEvents) List() []*app.Event { return []*app.Event{e.Failed, e.Odd, e.TooDeep, e.Bomb} }

// bombRatio is how many times its size a body may unpack to. One layer of gzip gets to half of that.
const bombRatio = 2048

// A wrapping is what the headers, and the parser's doubts, say lies between the bytes of a body and its content.
type wrapping struct {
	codings []*coding.Coding
	events  *CodingEvents

	// Where there is doubt, the bytes are as they were on the wire, and any wrapping is tried that fits them.
	inDoubt    bool
	leadSize   int // the bytes before this are headers to most programs
	chunksFrom int // the chunks before this were sound, and have been joined
}

// decoder returns nil if the bytes are the content.
func (w wrapping) decoder() app.Decoder {
	if len(w.codings) == 0 && !w.inDoubt {
		return nil
	}
	return func(u *app.Unpacking, data []byte) [][]byte {
		d := unwrapper{wrapping: w, Unpacking: u, layers: u.Settings.Int(layerLimit), wireSize: len(data)}
		if w.inDoubt {
			d.tryEachStart(data)
		} else {
			d.undoDeclared(data, 0)
		}
		return d.readings
	}
}

// An unwrapper gathers the readings of one body, the likeliest first.
type unwrapper struct {
	wrapping
	*app.Unpacking
	layers   int
	wireSize int
	readings [][]byte
}

// undoDeclared takes off the layers that the header lists. What does not decode is also read as it is.
func (d *unwrapper) undoDeclared(data []byte, layer int) {
	if layer == len(d.codings) || d.isTooDeep(layer) {
		d.SetAside(len(data))
		d.readings = append(d.readings, data)
		return
	}
	contents, isExplained := d.decompress(data, d.codings[layer])
	for _, content := range contents {
		d.undoDeclared(content, layer+1)
	}
	if !isExplained {
		d.readings = append(d.readings, data)
	}
}

func (d *unwrapper) isTooDeep(layer int) bool {
	if layer < d.layers {
		return false
	}
	d.Hit(limit.Decompression)
	d.Raise(d.events.TooDeep)
	return true
}

// decompress tries the codings that data may be in, since servers mix them up, until one explains it.
// The one that was declared may be nil.
func (d *unwrapper) decompress(data []byte, declared *coding.Coding) (contents [][]byte, isExplained bool) {
	candidates := [...]*coding.Coding{coding.ByContent(data), coding.Deflate, nil}
	if slices.Contains(d.codings, coding.Brotli) {
		candidates[2] = coding.Brotli
	}
	if declared == coding.Brotli && candidates[0] != coding.Gzip {
		candidates = [...]*coding.Coding{coding.Brotli, candidates[0], coding.Deflate}
	}
	isDamaged := true
	for i, c := range candidates {
		if c == nil {
			continue
		}
		result := c.Decode(d.Unpacking, data)
		isLikely := declared != nil || i == 0
		d.WantsMore = d.WantsMore || result.Ending == coding.CutShort && (isLikely || len(result.Content) > 0)
		isDamaged = isDamaged && result.Ending == coding.Damaged
		if result.Odd {
			d.Raise(d.events.Odd)
		}
		if len(result.Content) >= d.Limit && result.LikelySize > bombRatio*int64(d.wireSize) {
			d.Raise(d.events.Bomb)
		}
		if len(result.Content) > 0 {
			contents = slices.Insert(contents, 0, result.Content)
			d.Damaged = result.Ending == coding.Damaged || result.Ending == coding.CutShort
		}
		if c.Explains(result) || result.Ending == coding.Enough || c == coding.Gzip {
			isExplained = c.Explains(result)
			break
		}
	}
	if isDamaged && declared != nil {
		d.Raise(d.events.Failed)
	}
	return contents, isExplained
}

// tryEachStart reads data as a body, and also what follows each blank line in it that may have ended the headers.
func (d *unwrapper) tryEachStart(data []byte) {
	likeliest := min(d.leadSize, len(data))
	d.unwrap(data[likeliest:], min(d.chunksFrom, len(data)-likeliest), 0, true)
	if d.chunksFrom > 0 {
		return
	}
	for _, start := range append([]int{0}, possibleStarts(data)...) {
		if start != likeliest {
			d.unwrap(data[start:], 0, 0, true)
		}
	}
}

// unwrap adds all that data may be a wrapping of, and then data.
func (d *unwrapper) unwrap(data []byte, chunksFrom, layer int, mayHaveChunks bool) {
	if len(data) == 0 {
		return
	}
	if mayHaveChunks && startsWithChunk(data[chunksFrom:]) && d.Spend(chunkingCost*limit.Work(len(data))) {
		joined, isWhole := appendChunks(append(d.Room(len(data)), data[:chunksFrom]...), data[chunksFrom:])
		d.WantsMore = d.WantsMore || !isWhole
		d.unwrap(joined, 0, layer, false)
	}
	d.WantsMore = d.WantsMore || mayHaveChunks && isUnfinishedChunkSize(data[chunksFrom:])
	if layer < d.layers || coding.ByContent(data) != nil && !d.isTooDeep(layer) {
		contents, _ := d.decompress(data, nil)
		for _, content := range contents {
			d.unwrap(content, 0, layer+1, false)
		}
	}
	d.SetAside(len(data))
	d.readings = append(d.readings, data)
}

// chunkingCost is the work for each byte of joining the smallest chunks.
const chunkingCost = 12

// possibleStarts returns the places after the blank lines of data, up to the first that is truly empty.
func possibleStarts(data []byte) (starts []int) {
	const most = 8
	isEmpty := true // the line so far
	for at, b := range data[:min(len(data), limit.MaxMessage)] {
		switch {
		case b != '\n' && b != '\r':
			isEmpty = isEmpty && (b == ' ' || b == '\t' || b == 0)
		case b == '\r' && bytes.HasPrefix(data[at+1:], []byte("\n")):
		case !isEmpty:
			isEmpty = true
		case bytes.HasSuffix(data[:at+1], []byte("\n\n")) || bytes.HasSuffix(data[:at+1], []byte("\n\r\n")):
			return append(starts, at+1)
		case len(starts) < most:
			starts = append(starts, at+1)
		}
	}
	return starts
}
