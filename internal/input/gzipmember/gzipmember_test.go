package gzipmember

import (
	"bytes"
	standard "compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func read(member string) (text string, r *Reader, rest int, err error) {
	source := strings.NewReader(member)
	r = new(Reader)
	var content []byte
	err = r.Reset(source)
	if err == nil {
		content, err = io.ReadAll(r)
	}
	return string(content), r, source.Len(), err
}

func withFields(flags byte, fields string) string {
	plain := traffic.Gzip("text")
	return Magic + string([]byte{flags}) + plain[4:10] + fields + plain[10:]
}

func TestHeaders(t *testing.T) {
	long := strings.Repeat("n", 100_000) + "\x00"
	for member, isOdd := range map[string]bool{
		withFields(0, ""): false, withFields(hasExtra|hasName|hasComment, "\x02\x00ex"+long+long): false,
		withFields(hasChecksum, "no"): true, withFields(0x80, ""): true,
	} {
		text, r, rest, err := read(member + "next")
		if text != "text" || r.OddHeader != isOdd || rest != len("next") || err != nil {
			t.Errorf("%.20q: %q with %d bytes left, odd: %t, %v", member, text, rest, r.OddHeader, err)
		}
	}
}

func TestDamage(t *testing.T) {
	member := withFields(hasName, "name\x00")
	for size := range len(member) {
		if _, _, _, err := read(member[:size]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
	if text, _, _, err := read(member[:len(member)-1] + "\x01"); text != "text" || !errors.Is(err, gzip.ErrChecksum) {
		t.Errorf("with a wrong size: %q, %v", text, err)
	}
}

func FuzzAgainstTheStandardReader(f *testing.F) {
	f.Add(withFields(hasExtra|hasName, "\x01\x00xname\x00"))
	f.Fuzz(func(t *testing.T, member string) {
		text, _, _, err := read(member)
		peer, refusal := standard.NewReader(strings.NewReader(member))
		if refusal != nil {
			return
		}
		peer.Multistream(false)
		want, refusal := io.ReadAll(peer)
		if refusal == nil && (err != nil || !bytes.Equal(want, []byte(text))) {
			t.Errorf("got %q and %v, want %q", text, err, want)
		}
	})
}
