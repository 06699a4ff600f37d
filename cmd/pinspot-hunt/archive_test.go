//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const indicators = "indicator,threat\nbad[.]example,APT-X\n10.1.1.1,Botnet\n"

// logText has indicators and near misses so densely that some cross the edge of most ranges.
func logText(seed uint64, size int) []byte {
	words := []string{"cdn.bad.example ", "notbad.example ", "BAD.example.org ", "10.1.1.1 ", "10.1.1.12 ", "GET ", "\n"}
	random := rand.New(rand.NewPCG(seed, 0))
	var text []byte
	for len(text) < size {
		text = append(text, words[random.IntN(len(words))]...)
	}
	return text
}

func (s *site) gzipped(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(content)
	check(s.t, err)
	check(s.t, w.Close())
	return out.Bytes()
}

// repeated returns a small file that holds head, and then body many times over.
func (s *site) repeated(head, body []byte, times int) []byte {
	w, err := zstd.NewWriter(nil)
	check(s.t, err)
	return append(w.EncodeAll(head, nil), bytes.Repeat(w.EncodeAll(body, nil), times)...)
}

// slowLog takes seconds to search, and has matches all through.
func (s *site) slowLog(mebibytes int) []byte {
	filler := bytes.Repeat([]byte("notbad.example is a near miss, which costs time and leaves no record\n"), 15_000)
	return s.repeated(nil, append(filler, "bad.example\n"...), mebibytes)
}

// writeLogs makes an archive for shards of 64 KiB.
func (s *site) writeLogs(directory string) {
	s.write("feed.csv", []byte(indicators))
	s.write(directory+"/large.log", logText(1, 600<<10))
	s.write(directory+"/large.log.gz", s.gzipped(logText(2, 1<<20)))
	s.write(directory+"/empty", nil)
	s.write(directory+"/odd +%41&é name", logText(3, 100))
	for i := range 40 {
		s.write(fmt.Sprintf("%s/small/%d/%02d.log", directory, i%3, i), logText(uint64(i), 300))
	}
}
