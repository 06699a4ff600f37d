package browsertest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

func need(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("needs the program " + names[0])
	}
	t.Skip("needs the program " + names[0])
	return ""
}

// program is the command, built from this repository's source.
var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "pinspot")
	if err == nil {
		program = filepath.Join(dir, "pinspot")
		build := exec.Command("go", "build", "-C", "..", "-o", program, "./cmd/pinspot")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	status := 1
	if err == nil {
		status = m.Run()
	}
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func pinspot(t *testing.T, args ...string) {
	t.Helper()
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// A page is open in a browser of its own. Any error in its console fails the test, as
// does any request beyond the page itself.
type page struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, reportJSON string, flags ...string) page {
	t.Helper()
	dir := t.TempDir()
	saved, html := filepath.Join(dir, "report.json"), filepath.Join(dir, "report.html")
	if err := os.WriteFile(saved, []byte(reportJSON), 0o666); err != nil {
		t.Fatal(err)
	}
	pinspot(t, append([]string{"report", saved, "--html", html}, flags...)...)
	return browse(t, html)
}

func browse(t *testing.T, html string) page {
	t.Helper()
	browser := need(t, "chromium", "chromium-browser", "google-chrome")

	// As root, chromedp switches the sandbox off, without which Chromium does not start.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(time.Minute))
	ctx, stopClock := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)

	var mu sync.Mutex
	var faults []string
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			faults = append(faults, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if e.Request.URL != "file://"+html {
				faults = append(faults, "a request for "+e.Request.URL)
			}
		}
	}))
	t.Cleanup(func() {
		stopBrowser()
		stopClock()
		mu.Lock()
		defer mu.Unlock()
		if len(faults) > 0 {
			t.Error(strings.Join(faults, "\n"))
		}
	})

	p := page{t, ctx}
	p.do(chromedp.EmulateViewport(1440, 1000), chromedp.Navigate("file://"+html))
	p.await(`document.body.dataset.ready`, "true")
	return p
}

func (p page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.Fatal(err)
	}
}

func get[T any](p page, action chromedp.Action[T]) T {
	p.Helper()
	result, err := chromedp.Run(p.ctx, action)
	if err != nil {
		p.Fatal(err)
	}
	return result
}

func (p page) evaluate(expression string) string {
	p.Helper()
	return get(p, chromedp.Evaluate[string]("String("+expression+")"))
}

func (p page) expect(expression, want string) {
	p.Helper()
	if got := p.evaluate(expression); got != want {
		p.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await is expect for what comes a moment later.
func (p page) await(expression, want string) {
	p.Helper()
	for end := time.Now().Add(20 * time.Second); p.evaluate(expression) != want && time.Now().Before(end); {
		time.Sleep(20 * time.Millisecond)
	}
	p.expect(expression, want)
}

func count(selector string) string {
	return fmt.Sprintf("document.querySelectorAll(%q).length", selector)
}

func (p page) expectText(selector, want string) {
	p.Helper()
	if got := p.evaluate(fmt.Sprintf("document.querySelector(%q)?.textContent", selector)); !strings.Contains(got, want) {
		p.Errorf("%s reads %q, want %q in it", selector, got, want)
	}
}

// click uses the mouse, on the first element that matches and holds some text.
func (p page) click(selector, text string) {
	p.Helper()
	centre := get(p, chromedp.Evaluate[[2]float64](fmt.Sprintf(`{
		const target = [...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q));
		target.scrollIntoView({block: "center", inline: "center"});
		const {x, y, width, height} = target.getBoundingClientRect();
		[x + width / 2, y + height / 2]
	}`, selector, text)))
	p.do(chromedp.MouseClickXY(centre[0], centre[1]))
}

func (p page) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		p.Fatal(err)
	}
}

func (p page) photograph() {
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		p.prefer(scheme)
		picture := get(p, chromedp.FullScreenshot(100))
		if err := os.WriteFile(filepath.Join(*screenshots, p.Name()+"-"+scheme+".png"), picture, 0o666); err != nil {
			p.Fatal(err)
		}
	}
}
