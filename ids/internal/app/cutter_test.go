package app

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// measureToy takes a "#", a digit, and so many more bytes.
func measureToy(data []byte) (int64, Verdict) {
	switch {
	case data[0] != '#':
		return 0, NotThis
	case len(data) == 1:
		return 0, NeedsMore
	case data[1] < '0' || data[1] > '9':
		return 0, NotThis
	}
	return 2 + int64(data[1]-'0'), IsEitherWay
}

func cutInPieces(stream string, size int) (found []string) {
	var c Cutter
	var unread []byte
	s := &Session{Shared: NewShared()}
	for piece := range slices.Chunk([]byte(stream), size) {
		unread = append(unread, piece...)
		for used := 1; used > 0 && len(unread) > 0; {
			var next Cutting
			next, used = c.Next(s, unread, measureToy)
			if next.IsJunk || next.Message != nil {
				found = append(found, string(next.Message))
			}
			unread = unread[used:]
		}
	}
	return found
}

func TestACutterFindsWhatWasSentHoweverItIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var stream strings.Builder
		var want []string // "" for a run of junk
		for range 6 {
			if random.IntN(3) == 0 {
				stream.WriteString(strings.Repeat("x#y", 1+random.IntN(3)))
				want = append(want, "")
			}
			size := random.IntN(10)
			message := "#" + string(rune('0'+size)) + "#1#2#3#4#5"[:size]
			stream.WriteString(message)
			want = append(want, message)
		}
		if got := cutInPieces(stream.String(), 1+random.IntN(20)); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q", stream.String(), got)
		}
	}
}
