package dns

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// Few labels make many common endings, which the library compresses into chains of pointers.
func TestNamesAreThoseThatALibraryPacked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	labels := []string{"a", "www", "Example", strings.Repeat("x", 40)}
	for range 300 {
		var want, got []string
		next := func() dnsmessage.Name {
			var parts []string
			for range random.IntN(6) {
				parts = append(parts, labels[random.IntN(len(labels))])
			}
			want = append(want, strings.Join(parts, "."))
			return dnsmessage.MustNewName(strings.Join(parts, ".") + ".")
		}
		var built dnsmessage.Message
		for range 8 {
			header := dnsmessage.ResourceHeader{Name: next()}
			built.Answers = append(built.Answers, dnsmessage.Resource{Header: header, Body: &dnsmessage.MXResource{MX: next()}})
		}
		packed, err := built.Pack()
		if err != nil {
			t.Fatal(err)
		}
		Message(packed).Describe(func(d Description) { got = append(got, d.Name, d.Value) })
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, not %q", got, want)
		}
	}
}
