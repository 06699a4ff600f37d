package patterns

import (
	"bytes"
	"testing"
)

func TestIsSuffixAgreesWithItsPlainTwinOnEveryPairOfBytes(t *testing.T) {
	for _, length := range []int{1, 7, 8, 9, 17} {
		for _, ignoreCase := range []bool{false, true} {
			for pair := range 1 << 16 {
				want, got, at := byte(pair), byte(pair>>8), pair%length
				pattern, text := bytes.Repeat([]byte("k"), length), bytes.Repeat([]byte("k"), padding+length)
				pattern[at], text[padding+at] = want, got
				set := NewSet(1, length)
				set.Add(pattern, ignoreCase)
				if fast := set.IsSuffix(0, text); fast != set.isSuffixByBytes(0, text) {
					t.Fatalf("%q ends with %q, ignoring case %v: got %v", text, pattern, ignoreCase, fast)
				}
			}
		}
	}
}
