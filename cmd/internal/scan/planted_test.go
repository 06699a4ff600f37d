package scan_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/testkit/packing"
)

// A garden plants indicators, each once, among things that only resemble them.
type garden struct {
	*rand.Rand
	indicators []string
	want       []bed
	files      int
}

// A bed is the bytes of a member that hold an indicator, or in which one was found.
type bed struct {
	member     string
	id         int
	start, end int64
	line       int64
}

func oneOf[T any](g *garden, choices ...T) T { return choices[g.IntN(len(choices))] }

func labelsOf(name string, format func(label string) string) (text string) {
	for label := range strings.SplitSeq(name+".", ".") {
		text += format(label)
	}
	return text
}

// indicator returns a new one, a way to write it, and something that is not it.
func (g *garden) indicator() (indicator, written, decoy string) {
	n := len(g.indicators)
	host := fmt.Sprintf("h%d.example", n)
	address := fmt.Sprintf("198.%d.%d.1", 18+n/256, n%256)
	ipv6 := netip.MustParseAddr(fmt.Sprintf("2001:db8:%x::bad", n+1))
	switch g.IntN(9) {
	case 0:
		return host, oneOf(g, host, "cdn."+strings.ToUpper(host), host+".443: ", `\n`+host, "=3D"+host, "\x1b[31m"+host),
			oneOf(g, "not"+host, host+".org")
	case 1:
		logged := func(label string) string { return fmt.Sprintf("(%d)%s", len(label), label) }
		sent := func(label string) string { return string(rune(len(label))) + label }
		format := oneOf(g, logged, sent)
		return host, labelsOf("www."+host, format), labelsOf(oneOf(g, "not"+host, host+".org"), format)
	case 2:
		return address + oneOf(g, "", ":4444"), oneOf(g, address, address+".443", "#011"+address), address + "2"
	case 3:
		return oneOf(g, address+"/25", address+"-"+address+"99"), address + "7", strings.TrimSuffix(address, "1") + "250"
	case 4:
		return oneOf(g, ipv6.String(), ipv6.String()+"/64"), oneOf(g, ipv6.String(), ipv6.StringExpanded()), "2001:db9::bad"
	case 5:
		hash := fmt.Sprintf("a%015x%016xbeefcafe", g.Uint64()>>4, g.Uint64())
		return hash, oneOf(g, hash, "0000"+strings.ToUpper(hash)), hash + "1"
	case 6:
		const page = "/a/Gate.php?a=1&b=2"
		return "http://" + host + page, oneOf(g, "http://"+host, "https://"+host, host, "http://"+host+":80", host+"\t") + page,
			oneOf(g, "http://cdn."+host+page, "http://"+host+"/a/gate.php")
	case 7:
		return "eve@" + host, "<Eve@" + host + ">", "steve@" + host
	}
	file := fmt.Sprintf(`C:\Users\Public\new %d.exe`, n)
	return file, file, strings.Replace(file, "Public", "Guest", 1)
}

func inUTF16(order binary.ByteOrder) func(string) string {
	return func(text string) string {
		data, _ := binary.Append(nil, order, utf16.Encode([]rune(text)))
		return string(data)
	}
}

func inEscapes(format string) func(string) string {
	return func(text string) (escaped string) {
		for _, b := range []byte(text) {
			if 'a' <= b && b <= 'z' {
				escaped += string(rune(b))
			} else {
				escaped += fmt.Sprintf(format, b)
			}
		}
		return escaped
	}
}

var (
	textEncodings = []func(string) string{
		func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "/", `\/`) },
		url.QueryEscape, html.EscapeString, inEscapes(`\u%04x`), inEscapes("&#%d;"),
	}
	byteEncodings = []func(string) string{inUTF16(binary.LittleEndian), inUTF16(binary.BigEndian)}
)

// encode takes any of three layers: escapes, UTF-16 and base64.
func (g *garden) encode(text string) string {
	hasZero := strings.Contains(text, "\x00")
	text = "  " + text + "  "
	if g.IntN(2) == 0 {
		text = oneOf(g, textEncodings...)(text)
	}
	if g.IntN(3) == 0 && !hasZero && !strings.Contains(text, `\x`) {
		text = oneOf(g, byteEncodings...)(text)
	}
	if g.IntN(4) == 0 {
		text = oneOf(g, base64.StdEncoding, base64.RawURLEncoding).EncodeToString([]byte(strings.Repeat("!", g.IntN(3)) + text))
	}
	return text
}

func (g *garden) text(member string) []byte {
	var text bytes.Buffer
	text.WriteString("log\n")
	for range g.IntN(12) {
		text.WriteString(strings.Repeat(oneOf(g, "- ", "-\r\n", "\x00\x80"), oneOf(g, 1, 20, g.IntN(6000))))
		indicator, written, decoy := g.indicator()
		if g.IntN(4) == 0 {
			written = decoy
		} else {
			g.want = append(g.want, bed{member: member, id: len(g.indicators)})
		}
		g.indicators = append(g.indicators, indicator)
		start := int64(text.Len()) + 1
		text.WriteString(" " + g.encode(written) + " ")
		if written != decoy {
			b := &g.want[len(g.want)-1]
			b.start, b.end = start, int64(text.Len())
			b.line = 1 + int64(bytes.Count(text.Bytes()[:start], []byte{'\n'}))
		}
	}
	return text.Bytes()
}

func (g *garden) file(member string, depth int) (content []byte) {
	if depth == 3 || g.IntN(2) == 0 {
		content = g.text(member)
	} else {
		members := make([]packing.Member, 1+g.IntN(3))
		for i := range members {
			g.files++
			name := fmt.Sprint("file", g.files)
			members[i] = packing.Member{Name: name, Content: g.file(path.Join(member, name), depth+1)}
		}
		content = oneOf(g, packing.Zip, packing.StoredZip, packing.Tar, packing.SevenZip, packing.Rar4, packing.Rar5, packing.Ar)(members...)
	}
	if g.IntN(4) == 0 {
		return oneOf(g, packing.Gzip, packing.Zstd, packing.LZ4)(content)
	}
	return content
}

type harvest struct {
	member string
	beds   []bed
}

func (h *harvest) Begin(place scan.Place, _ io.Writer) { h.member = place.Member }
func (h *harvest) End() (bool, error)                  { return false, nil }

func (h *harvest) TakeWhole(hit scan.Hit) {
	h.beds = append(h.beds, bed{h.member, hit.Pattern, hit.Start, hit.End, hit.Line})
}

func (h *harvest) Take(w *scan.Window) bool {
	for _, hit := range w.Hits {
		h.TakeWhole(hit)
	}
	return true
}

func TestEveryFormIsFoundInEveryContainerAndPiece(t *testing.T) {
	const seeds = 100
	list := filepath.Join(t.TempDir(), "list")
	for seed := range uint64(seeds) {
		g := garden{Rand: rand.New(rand.NewPCG(seed, 0)), indicators: []string{"absent.example"}}
		content := g.file("", 0)
		write(t, list, strings.Join(g.indicators, "\n"))
		set := must(patternset.Load([]patternset.Source{{Kind: patternset.IndicatorFile, Value: list}}, patternset.Options{}))(t)
		options := scan.Options{Deep: true, LineNumbers: true, Threads: 1 + g.IntN(3)}
		scanner := newScanner(t, set, options.WithLimits(oneOf(&g, 100+g.IntN(200), 1000+g.IntN(20_000)), 1+g.IntN(4)))

		var got harvest
		must(scanner.Input(t.Context(), scan.Input{
			Content:  bytes.NewReader(content),
			PassOver: func(name string, cause error) { t.Errorf("seed %d: %s: %v", seed, name, cause) },
			Report:   func(place scan.Place, err error) { t.Errorf("seed %d: %s: %v", seed, place, err) },
		}, &got, io.Discard))(t)
		slices.SortFunc(got.beds, func(a, b bed) int { return a.id - b.id })
		liesIn := func(hit, b bed) bool {
			return hit.member == b.member && hit.id == b.id && hit.line == b.line && b.start <= hit.start && hit.end <= b.end
		}
		if !slices.EqualFunc(got.beds, g.want, liesIn) {
			t.Fatalf("seed %d\n got %v\nwant %v", seed, got.beds, g.want)
		}
	}
}
