package browsertest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const fixtures = "../locate/testdata/reports/v1"

func saved(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(fixtures, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestSmallTree(t *testing.T) {
	p := open(t, saved(t, "trace-spy"))
	p.photograph()
	p.expectText("h1", "Flush+Reload in the loop at flush_reload.c:27 in probe")
	p.expectText(".finding", "It flushed the same 12 cache lines")
	p.expectText("#graph .named", "flush_reload.c:27")
	p.expect(count("#graph .link.guilty"), "5")
	p.expect(count("#inspector .lines .watched"), "12")
	p.expectText("#inspector tr.statement", "for (int i = 0; i < lines; i++)")
	p.expectText("#inspector tr[data-line='29']", "11,9")
	p.expectText("#inspector tr:has(.tag.flush)", "clflush")

	p.click("#flame button", "other_work")
	p.expect(`document.querySelector("#flame .chosen").style.width`, "100%")
	p.expect(count("#flame .named"), "0")
	p.click("#unzoom", "")
	p.expect(count("#flame .named"), "1")

	p.expectText("#loops tbody tr", "flush_reload.c:27")
	p.click("#loops th button", "iterations")
	p.expectText("#loops tbody tr", "flush_reload.c:19")
	p.click("#loops th button", "iterations")
	p.click("#loops tbody tr", "")
	p.expectText("#inspector h2", "flush_reload.c:26")
	p.expectText("#graph .chosen", "flush_reload.c:26")

	p.do(chromedp.SetValue(chromedp.CSS("#metric"), "instructions"))
	p.expectText("#graph .named text.detail", "1.0%")
	p.do(chromedp.Focus(chromedp.CSS("#loops tbody tr")), chromedp.KeyEvent("\r"))
	p.expectText("#inspector h2", "flush_reload.c:19")

	const isDark = `parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128`
	p.prefer("light")
	p.expect(isDark, "false")
	p.prefer("dark")
	p.expect(isDark, "true")
	p.click("#theme", "")
	p.expect(isDark, "false")

	p.do(chromedp.EmulateViewport(400, 800))
	p.expect(`document.documentElement.scrollWidth`, "400")
}

type node struct {
	Kind     string  `json:"kind"`
	Name     string  `json:"name"`
	File     string  `json:"file"`
	Line     int     `json:"line"`
	Address  string  `json:"address"`
	Misses   int     `json:"misses"`
	Findings []int   `json:"findings,omitempty"`
	Children []*node `json:"children"`
}

// largeReport has a random tree, half of it loops, with the one finding on a light and late leaf.
func largeReport(t *testing.T, size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	nodes, parents := make([]*node, size), make([]int, size)
	for i := range nodes {
		kind := []string{"function", "loop"}[i%2]
		nodes[i] = &node{Kind: kind, Name: fmt.Sprint("f", i/2), File: "big.c", Line: i + 1, Address: fmt.Sprint(i + 1), Misses: int(1 / (random.Float64() + 1e-4))}
		if i > 0 {
			parents[i] = random.IntN(i)
			nodes[parents[i]].Children = append(nodes[parents[i]].Children, nodes[i])
		}
	}
	for i := size - 1; i > 0; i-- {
		nodes[parents[i]].Misses += nodes[i].Misses
	}
	guilty := nodes[size-1]
	guilty.Findings = []int{0}
	tree, err := json.Marshal(nodes[0])
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`{"schema":1,"engine":"trace","verdict":"attack","summary":"a made-up tree","tree":%s,
		"findings":[{"kind":"hammer","function":%q,"file":"big.c","line":%d,"address":%q}]}`, tree, guilty.Name, guilty.Line, guilty.Address)
}

func TestTenThousandNodes(t *testing.T) {
	p := open(t, largeReport(t, 10_000))
	p.photograph()
	p.expectText("#graph-count", "of 10,000 shown")
	p.expectText("#graph .named.chosen", "big.c:10000")
	p.expect(count("*")+" < 3000", "true")
	p.expect(`[...document.querySelectorAll("#graph .box")].map((e) => e.getBoundingClientRect()).some((a, i, all) =>
		all.slice(0, i).some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))`, "false")

	before := p.evaluate(count("#graph g"))
	p.click("#graph g.rest", "more")
	p.expect(count("#graph g")+" > "+before, "true")

	p.expectText("#more-loops", "5,000 loops")
	p.do(chromedp.SendKeys(chromedp.CSS("#filter"), "BIG.c:7778"))
	p.expect(count("#loops tbody tr"), "1")
	p.click("#loops tbody tr", "")
	p.expectText("#graph .chosen", "big.c:7778")
}

func TestNamesStayText(t *testing.T) {
	const name = `</script><script>pwned=1</script><img src=x onerror=pwned=1>\u202e`
	hostile := strings.NewReplacer("probe", name, "watched", name, "flush_reload.c", name, "spy", name).Replace(saved(t, "trace-spy"))
	p := open(t, hostile)
	p.expect(`typeof pwned`, "undefined")
	p.expect(count("img, script"), "2")
	p.expect(`(document.querySelector("main").textContent + document.title).includes("\u202e")`, "false")
	for _, selector := range []string{"h1", "#inspector h2", "#loops tbody", "#flame", "#graph .named title"} {
		p.expectText(selector, "<script>pwned=1</script>")
	}
}

func TestDoubtsAndUnknowns(t *testing.T) {
	p := open(t, saved(t, "static-containers"))
	p.expectText("#unknown details[open]", "setup.7z")
	p.expectText(".finding.attack .remark", "calibration")
	p.click(".finding.doubtful summary", "may be innocent")
	p.expectText(".finding.doubtful[open] .innocent", "keep a line coherent")
	p.expectText("#inspector.doubtful", "Half of an attack")
	p.photograph()
}

func TestOtherKindsOfReport(t *testing.T) {
	t.Run("sweep", func(t *testing.T) {
		p := open(t, saved(t, "static"))
		p.click(".finding summary", "Hammering")
		p.expectText("#inspector", "clflush")
		p.expectText("#graph .chosen", "Hammering")
	})
	t.Run("change", func(t *testing.T) {
		open(t, saved(t, "trace-rows"), "--diff", fixtures+"/trace-columns.json").expectText("#change", "no longer: Miss hotspot")
	})
	t.Run("samples", func(t *testing.T) {
		open(t, saved(t, "sample-spy")).expectText("#inspector thead", "samples")
	})
	t.Run("no tree", func(t *testing.T) {
		open(t, `{"schema":1,"engine":"count","verdict":"unknown"}`).expect(count("#tree:not([hidden]), #inspector:not([hidden])"), "0")
	})
}

func TestPprofOpensTheProfile(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "report.pb.gz")
	pinspot(t, "report", fixtures+"/trace-spy.json", "--pprof", profile)
	output, err := exec.Command("go", "tool", "pprof", "-top", "-nodecount=1", profile).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "probe [loop flush_reload.c:27]") {
		t.Errorf("%v\n%s", err, output)
	}
}
