package wire

import (
	"bytes"
	"encoding/asn1"
	"testing"
)

func TestNumbersInEitherOrder(t *testing.T) {
	big, little := Big([]byte("\x01\x02\x03\x02ab\x00")), Little([]byte("\x01\x02\x03"))
	if big.Uint(3) != 0x010203 || little.Uint(3) != 0x030201 || string(big.Sized(1)) != "ab" || len(big.Until(0)) != 0 || !big.OK() {
		t.Errorf("got %+v and %+v", big, little)
	}
}

func TestAReadPastTheEndFailsForGood(t *testing.T) {
	r := Big([]byte("abc"))
	part := r.Part(4)
	if r.OK() || part.OK() || r.Uint8() != 0 || r.Len() != 0 {
		t.Errorf("got %+v and %+v", r, part)
	}
}

func TestLengthsMayBeLongerThanTheyNeed(t *testing.T) {
	r := Big([]byte("\x30\x84\x00\x00\x00\x04\x02\x02\xff\x00"))
	sequence := r.Expect(Universal, Sequence)
	if value := sequence.Expect(Universal, Integer).Int(); value != -256 || !r.OK() {
		t.Errorf("got %d", value)
	}
}

func FuzzElementReadsAllThatDERDoes(f *testing.F) {
	f.Add([]byte("\x30\x03\x02\x01\x05"))
	f.Add([]byte("\x7f\x81\x65\x01a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := Big(data)
		got := r.Element()
		var want asn1.RawValue
		if _, err := asn1.Unmarshal(data, &want); err != nil {
			return
		}
		if !got.Header.Is(Class(want.Class), uint32(want.Tag)) || !bytes.Equal(got.Rest(), want.Bytes) || !r.OK() {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
