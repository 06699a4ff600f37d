package sevenzip

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/packing"
)

// FuzzList goes behind the checksums, which stop a fuzzer of whole archives. Package input reads what 7-Zip writes.
func FuzzList(f *testing.F) {
	const data = "one\xe8 two\xe9 \x0f\x80three, and more for the streams of BCJ2"
	archive := packing.SevenZip(packing.Member{Name: "a", Content: []byte(data[:3])}, packing.Member{Name: "b", Content: []byte(data[3:])})
	f.Add(archive[startSize+len(data):])
	f.Add(slices.Concat(
		[]byte{idList, idStreams, idPacked, 0, 4, idSizes, 16, 8, 8, 8, idEnd, idBlocks, idCoders, 1, isInline},
		[]byte{2, 1, 0, 0x14}, []byte(bcj2ID), []byte{4, 1, 1, 0, 0, 2, 3, 4, idCoderSizes, 16, 20, idEnd, idEnd},
		[]byte{idFiles, 2, idHasNoData, 1, 0x80, idEnd, idEnd}))
	file := io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive)))
	f.Fuzz(func(t *testing.T, list []byte) {
		a, err := (&parser{data: list, source: &source{file: file}}).archive(1)
		if err != nil {
			return
		}
		for m := range a.Members() {
			if m.Block == nil {
				continue
			}
			start, end := m.Block.Extent()
			if m.Size < 0 || m.Size > m.Block.size || start > end || end > file.Size() {
				t.Fatalf("%+v is not in its block %+v", m, m.Block)
			}
			if content, err := m.Block.Open(); err == nil {
				_, _ = io.Copy(io.Discard, content)
			}
		}
	})
}
