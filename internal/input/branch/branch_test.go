package branch

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

// The samples of package input hold each filter to what xz and 7-Zip write.
func FuzzFiltersDoNotDependOnPieces(f *testing.F) {
	f.Add([]byte("\xe8\xe8\x01\x00\x00\x00\xe9\x00\x00\x00\xff\xeb\x48\x00\x00\x01\x10\xf0\x00\xf8\xef\x00\x17\x31\x00\x94\x97\x00\x00\x90\x40\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		all := func() []Filter { return []Filter{X86(), Delta(3), PowerPC, SPARC, ARM, ARM64, Thumb, Itanium, RISCV} }
		for i, filter := range all() {
			want := slices.Clone(data)
			all()[i](want, 16)
			got, err := io.ReadAll(NewReader(iotest.OneByteReader(bytes.NewReader(data)), filter, 16))
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("filter %d: got %x, %v; want %x", i, got, err, want)
			}
		}
	})
}
