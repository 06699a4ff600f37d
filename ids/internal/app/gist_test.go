package app

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestAGistHasEveryLiteral(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		data := []byte{0}
		for range random.IntN(12) {
			for range random.IntN(100) {
				data = append(data, byte(random.IntN(3)))
			}
			distance := 1 + random.IntN(len(data))
			for range random.IntN(600) {
				data = append(data, data[len(data)-distance])
			}
		}
		most := random.IntN(2 * len(data))
		gist, covered := appendGist(nil, data, most)
		if len(gist) > most || covered < min(most, len(data)) {
			t.Fatalf("a gist of %d bytes, for %d, covers %d of %d", len(gist), most, covered, len(data))
		}
		for end := 1; end <= covered; end++ {
			literal := data[max(end-LongestLiteral, 0):end]
			if !bytes.Contains(gist[:min(end, len(gist))], literal) {
				t.Fatalf("what ends at %d of %v is not as early in %v", end, data, gist)
			}
		}
	}
}

func TestTheGistOfABombIsSmall(t *testing.T) {
	data := append(bytes.Repeat([]byte("<script>var a;</script>"), 5000), "the end"...)
	gist, covered := appendGist(nil, data, 200)
	if covered != len(data) || !bytes.HasSuffix(gist, []byte("</script>the end")) {
		t.Errorf("%q covers %d of %d", gist, covered, len(data))
	}
}
