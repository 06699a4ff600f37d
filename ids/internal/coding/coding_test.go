package coding

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

var byName = map[string]*Coding{"gzip": Gzip, "zlib": Zlib, "deflate": Deflate, "br": Brotli, "zstd": Zstd, "lzma": LZMA}

// decode unpacks a body for a flow that has so many bytes and such a reserve.
func decode(c *Coding, data string, flowBytes uint64, reserve limit.Work) (result Result, shared *app.Shared) {
	shared = app.NewShared()
	shared.Payer.Bytes, *shared.Payer.Reserve = flowBytes, reserve
	s := &app.Session{Shared: shared, Protocol: app.Failed}
	var f app.File
	s.OpenFile(&f, s.Begin(), app.ToClient, app.FileInfo{Decode: func(u *app.Unpacking, data []byte) [][]byte {
		result = c.Decode(u, data)
		return nil
	}})
	f.Write(s, []byte(data))
	f.Close(s)
	return result, shared
}

const plenty, inDebt = limit.MaxWorkAtOnce, -limit.MaxWorkAtOnce

func prose(size int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprint(&text, "the word ", random.IntN(50), " and ")
	}
	return text.String()[:size]
}

func TestEachEnding(t *testing.T) {
	text := prose(3 * limit.MaxBody)
	for name, c := range byName {
		short, long := traffic.Codings[name](text[:5000]), traffic.Codings[name](text)
		for _, test := range []struct {
			data        string
			want        Ending
			least, most int
		}{
			{short, Complete, 5000, 5000},
			{short + "\xff other data that follows", Damaged, 4000, 5000},
			{short[:len(short)/2], CutShort, 0, 4999},
			{long, Enough, limit.MaxBody, limit.MaxBody},
		} {
			got, _ := decode(c, test.data, 0, plenty)
			size := len(got.Content)
			if got.Ending != test.want || size < test.least || size > test.most || string(got.Content) != text[:size] {
				t.Errorf("%s: %d bytes and ending %d, for %d", name, size, got.Ending, test.want)
			}
		}
		if found := ByContent([]byte(short)); found != c && c.hasSignature != nil {
			t.Errorf("%s is not known by its content", name)
		}
	}
}

func TestALargeWindowChangesNothing(t *testing.T) {
	text := prose(1 << 20)
	var withBrotli bytes.Buffer
	w := brotli.NewWriterOptions(&withBrotli, brotli.WriterOptions{Quality: 4, LGWin: 24})
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(64<<20))
	for c, data := range map[*Coding][]byte{Brotli: withBrotli.Bytes(), Zstd: encoder.EncodeAll([]byte(text), nil)} {
		if got, _ := decode(c, string(data), 0, plenty); string(got.Content) != text[:limit.MaxBody] {
			t.Errorf("% x gives %d bytes", data[:8], len(got.Content))
		}
	}
}

func TestASmallFlowPaysItsOwnWay(t *testing.T) {
	const headers = 600
	for name, c := range byName {
		for _, size := range []int{3, 300, 5000} {
			data := traffic.Codings[name](prose(size))
			if got, _ := decode(c, data, uint64(headers+len(data)), inDebt); string(got.Content) != prose(size) {
				t.Errorf("%s: %d bytes of %d", name, len(got.Content), size)
			}
		}
	}
}

func TestTheFirstBlockOfBrotliNeedsNoCredit(t *testing.T) {
	for _, window := range []int{16, 17, 22} {
		var data bytes.Buffer
		w := brotli.NewWriterOptions(&data, brotli.WriterOptions{Quality: 5, LGWin: window})
		_, _ = w.Write([]byte(prose(2000)))
		_ = w.Flush()
		_, _ = w.Write(make([]byte, 1<<20))
		_ = w.Close()
		got, shared := decode(Brotli, data.String(), 1000, inDebt)
		if string(got.Content) != prose(2000) || shared.Hits[limit.UnpackingWork] != 1 || *shared.Payer.Reserve < inDebt {
			t.Errorf("window %d: %d bytes, with %v", window, len(got.Content), shared.Hits)
		}
		got, shared = decode(Brotli, data.String(), 1000, 0)
		if len(got.Content) <= 2000 || *shared.Payer.Reserve >= 0 {
			t.Errorf("window %d: %d bytes on credit, which leaves %d", window, len(got.Content), *shared.Payer.Reserve)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, compress := range traffic.Codings {
		f.Add(compress(prose(200)), uint16(2000))
	}
	f.Fuzz(func(t *testing.T, data string, flowBytes uint16) {
		for name, c := range byName {
			all, _ := decode(c, data, 0, plenty)
			some, _ := decode(c, data, uint64(flowBytes), inDebt)
			size := min(len(all.Content), len(some.Content))
			if len(all.Content) > limit.MaxBody || !bytes.Equal(all.Content[:size], some.Content[:size]) {
				t.Errorf("%s: %q with less work, and else %q", name, some.Content, all.Content)
			}
		}
	})
}
