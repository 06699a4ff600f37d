package inspect

import (
	"math"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

func TestFaultyElements(t *testing.T) {
	test := rule.ASN1Test{BitString: true, Real: true, Longest: 300}
	for data, want := range map[string]bool{
		"\x03\x02\x07\x80":                                    false,
		"\x05\x00\x30\x04\x03\x02\x11\x80":                    true,
		"\x30\x80\x03\x02\x11\x80\x00\x00":                    true,
		"\x04\x04\x03\x02\x11\x80":                            false, // bytes, and no element
		"\x09\x82\x01\x01" + strings.Repeat("1", 257):         true,
		"\x09\x82\x01\x01" + strings.Repeat("\x80", 257):      false,
		"\x5f\x81\x01\x82\x01\x2d" + strings.Repeat("a", 301): true,
		"\x04\x82\x01\x2d" + strings.Repeat("a", 300):         false, // not whole
		"\x04\x89" + strings.Repeat("\xff", 20):               false,
	} {
		in := Inspector{Work: limit.MaxWorkAtOnce}
		if got := in.hasFaultyElement(&test, []byte(data)); got != want {
			t.Errorf("%.12q is faulty: %t", data, got)
		}
	}
}

func FuzzElements(f *testing.F) {
	f.Add([]byte("\x30\x80\x03\x02\x11\x80\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		in := Inspector{Work: limit.MaxWorkAtOnce}
		if in.hasFaultyElement(&rule.ASN1Test{Longest: math.MaxUint64}, data) {
			t.Error("a fault that was not asked for")
		}
		h, _ := readHeader(data)
		for _, skips := range []bool{false, true} {
			if cursor, ok := moveAtElement(&rule.ElementStep{Identifier: h.identifier, Skips: skips}, data, 0); ok && (cursor < 2 || cursor > len(data)) {
				t.Errorf("the cursor is at %d", cursor)
			}
		}
	})
}
