package browsertest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func inspect(t *testing.T, c *capture, rules string) page {
	t.Helper()
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	for name, content := range map[string][]byte{"in.pcap": c.data, "test.rules": []byte(rules)} {
		if err := os.WriteFile(path(name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	pinspot(t, "ids", "-r", path("in.pcap"), "-S", path("test.rules"), "--html", path("page.html"))
	return browse(t, path("page.html"))
}

func reply(body string) string {
	return fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

const shopRules = `
alert http any any -> any any (msg:"Admin page"; http.uri; content:"/admin"; priority:2; metadata:owner web team; sid:1;)
alert http any any -> any any (msg:"Keys leave"; file.data; content:"PRIVATE"; priority:1; sid:2;)
alert udp any any -> any any (msg:"Beacon"; content:"|00 01|ping"; priority:3; sid:3;)
alert tcp any any -> any any (msg:"Unloadable"; no_such_keyword; sid:4;)`

// shop has an alert at 0 s, two and a file at 20 s, and one at each of 40 s and 60 s.
func shop(t *testing.T) page {
	c := newCapture()
	c.exchange("192.0.2.1:4000", "GET /admin HTTP/1.1\r\nHost: shop.example\r\nUser-Agent: Night Owl\r\n\r\n", reply("no"))
	c.wait(20 * time.Second)
	c.exchange("192.0.2.2:4001", "GET /admin/keys HTTP/1.1\r\nHost: shop.example\r\nX-Note: walrus\r\n\r\n", reply("a PRIVATE key"))
	for range 2 {
		c.wait(20 * time.Second)
		c.datagram("10.0.0.8:5000", "192.0.2.2:9999", "\xff\xfe\x00\x01ping\x02\x03")
	}
	return inspect(t, c, shopRules)
}

func (p page) expectListed(want string) {
	p.Helper()
	p.await(`[...document.querySelectorAll("#entries .title")].map((e) => e.textContent)`, want)
}

func (p page) press(keys ...string) {
	p.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// search presses the slash without its letter, which the driver would type even though the page prevents that.
func (p page) search(keys ...string) {
	p.Helper()
	if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeRawKeyDown, Key: "/"}); err != nil {
		p.Fatal(err)
	}
	p.press(keys...)
}

func (p page) back() { p.evaluate(`history.back()`) }

const (
	focused    = `document.activeElement.id`
	shopAlerts = "Admin page,Admin page,Keys leave,Beacon,Beacon"
)

func TestAlertsLeadToTheirEvidence(t *testing.T) {
	p := shop(t)
	p.photograph()
	p.expectText("h1", "Keys leave and 2 more rules")
	p.expectText("#skipped", "no_such_keyword")
	p.expectListed(shopAlerts)
	p.expectText("#inspector .excerpt mark", "PRIVATE")

	p.click("#entries .row", "Admin page")
	for _, want := range []string{"Night Owl", "shop.example", "web team", "1:1:0", "192.0.2.1:4000"} {
		p.expectText("#inspector", want)
	}
	p.expect(`document.querySelector(".payload mark").textContent`, "/admin")

	p.click("#entries .row", "Beacon")
	p.expect(`document.querySelector(".excerpt mark").textContent`, `\x00\x01ping`)
	p.expect(`document.querySelector(".dump mark").textContent`, "00 01 70 69 6e 67 ")

	p.click("#hosts .row", "192.0.2.2")
	p.expectListed("Admin page,Keys leave,Beacon,Beacon")
	p.click("#rules .row", "Keys leave")
	p.expectListed("Keys leave")
	p.click("#inspector .related button", "/admin/keys")
	p.expectText("#inspector .hash", fmt.Sprintf("%x", sha256.Sum256([]byte("a PRIVATE key"))))
	p.expectText("#entries .row", "2 alerts")
	p.click("#inspector .related button", "Admin page")
	p.expectText("#entries [aria-selected=true]", "/admin/keys")
}

func TestSearch(t *testing.T) {
	p := shop(t)
	for query, want := range map[string]string{
		" NIGHT  owl ":   "Admin page",
		`"owl night"`:    "",
		"walrus":         "Admin page", // only the payload has it
		"admin -keys":    "Admin page",
		`"web team"`:     "Admin page,Admin page",
		"9999":           "Beacon,Beacon",
		"192.0.2.2:4001": "Admin page,Keys leave",
		"1:2:0":          "Keys leave",
		"user_agent":     "", // the name of a field
		`.*[("`:          "",
	} {
		p.search(query)
		p.expectListed(want)
		if want == "" {
			p.expectText("#entries", "No alert fits the search")
		}
		p.press(kb.Enter)
	}
	p.click("#show-files", "")
	p.search(fmt.Sprintf("%X", sha256.Sum256([]byte("no"))))
	p.expectListed("/admin")
}

func TestTheAddressHoldsTheChoices(t *testing.T) {
	p := shop(t)
	p.prefer("light")
	p.click("#theme", "")
	p.search("shop")
	p.click("#rules .row", "Admin page")
	p.click("#entries .row", "/admin/keys")
	p.expect(`location.hash`, "#search=shop&rule=1&item=2&theme=dark")

	p.do(chromedp.Reload())
	p.expectListed("Admin page,Admin page")
	p.expectText("#inspector", "192.0.2.2:4001")
	p.expect(`[document.querySelector("#search").value, getComputedStyle(document.body).colorScheme]`, "shop,dark")

	p.back()
	p.await(`location.hash`, "#search=shop&rule=1&theme=dark")
	p.back()
	p.expectListed("Admin page,Admin page,Keys leave")
	p.back() // all four letters
	p.expectListed(shopAlerts)

	p.evaluate(`location.hash = "rule=77&item=x&from=1&to=1e99&flow=%3Cb%3E"`)
	p.expectListed("")
	p.click(".chip", "rule 77")
	p.click(".chip", "flow <b>")
	p.expectListed(shopAlerts)
}

func TestBrushing(t *testing.T) {
	p := shop(t)
	frame := get(p, chromedp.Evaluate[struct{ X, Y, Width float64 }](`document.querySelector("#timeline").getBoundingClientRect().toJSON()`))
	mouse := func(kind input.DispatchMouseEventType, second float64) {
		p.do(chromedp.MouseEvent(kind, frame.X+frame.Width*second/60, frame.Y+40, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
	mouse(input.DispatchMouseEventTypeMousePressed, 50)
	mouse(input.DispatchMouseEventTypeMouseMoved, 10)
	p.expectText("#readout", "3 alerts")
	mouse(input.DispatchMouseEventTypeMouseReleased, 10)
	p.expectListed("Admin page,Keys leave,Beacon")
	p.expectText(".chip", "2025-03-01 12:00:")
	p.back()
	p.expectListed(shopAlerts)
}

func TestTheKeyboardAlone(t *testing.T) {
	p := shop(t)
	p.search(kb.Tab)
	p.expect(focused, "timeline")
	p.press(kb.ArrowRight, kb.ArrowRight, kb.Enter)
	p.expectListed("Admin page,Keys leave")
	p.press(kb.Escape, kb.Tab, kb.End, kb.Enter)
	p.expect(focused, "rules")
	p.expectListed("Beacon,Beacon")
	p.press(kb.Enter, strings.Repeat(kb.Tab, 5))
	p.expect(focused, "entries")
	p.press(kb.Home, kb.ArrowDown)
	p.expectText("#inspector", "/admin/keys")
	p.press(kb.Enter)
	p.expect(focused, "inspector")
	p.press(kb.Escape)
	p.expect(focused, "entries")
}

func TestANarrowScreen(t *testing.T) {
	const inSight = `document.elementFromPoint(195, 300).closest("#inspector") !== null`
	p := shop(t)
	p.do(chromedp.EmulateViewport(390, 800), chromedp.Reload())
	p.expectListed(shopAlerts)
	p.photograph()
	p.expect(`document.documentElement.scrollWidth`, "390")
	for _, leave := range []func(){p.back, func() { p.click("#close", "") }} {
		p.click("#entries .row", "Beacon")
		p.expect(inSight, "true")
		p.expect(focused, "inspector")
		p.expect(`document.querySelector("#inspector").scrollWidth`, "390")
		leave()
		p.await(inSight, "false")
		p.expect(focused, "entries")
	}
}

func TestTrafficStaysText(t *testing.T) {
	const hostile = "</script><script>pwned=1</script><img/src=x/onerror=pwned=1><!--\u202e\x1b"
	c := newCapture()
	request := "GET /admin" + hostile + " HTTP/1.1\r\nHost: shop.example\r\nUser-Agent: " + hostile + "\r\nReferer: javascript:pwned=1\r\n\r\n"
	c.exchange("192.0.2.1:4000", request, reply(hostile))
	message := strings.ReplaceAll(hostile, "\x1b", "")
	p := inspect(t, c, `alert http any any -> any any (msg:"`+message+`"; http.user_agent; content:"<script>"; metadata:note `+message+`; sid:1;)
		alert tcp any any -> any any (msg:"`+message+`"; no_such_keyword; sid:2;)`)
	for _, tab := range []string{"#show-alerts", "#show-files"} {
		p.click(tab, "")
		p.expect(`typeof pwned`, "undefined")
		p.expect(count("img, script, a, [href], [src]"), "2")
		p.expect(`/[\u202e\x1b]/.test(document.querySelector("main").textContent + document.title)`, "false")
		for _, selector := range []string{"h1", "#skipped", "#rules", "#entries", "#inspector h2", "#inspector .fields .traffic:not(:empty)"} {
			p.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)].some((e) => e.textContent.includes("<script>pwned=1</script>"))`, selector), "true")
		}
	}
}

func TestAHundredThousandAlerts(t *testing.T) {
	c := newCapture()
	for i := range 100_000 {
		c.datagram(fmt.Sprintf("10.1.%d.%d:5000", i/256%100, i%256), "192.0.2.2:9999", fmt.Sprintf("\x00\x01ping number %d.", i))
	}
	p := inspect(t, c, shopRules)
	p.photograph()
	p.expectText("#show-alerts", "100,000")
	p.expectText("#hosts-count", "25,601")
	p.expect(count("#left-out"), "0")

	p.search(kb.Enter, kb.End)
	p.expectText("#entries [aria-selected=true]", "number 99999.")
	p.expectText("#inspector .payload", "number 99999.")
	p.expect(count("*")+" < 2000", "true")

	p.evaluate(`document.querySelector("#entries").scrollTop /= 2`)
	p.await(`/number 499\d\d\./.test(document.querySelector("#entries").textContent)`, "true")
	p.search(`"number 7777"`)
	p.expectText("#show-alerts", "11 of 100,000")
}

func TestNoAlertIsNotClean(t *testing.T) {
	c := newCapture()
	c.exchange("192.0.2.1:4000", "GET /logo HTTP/1.1\r\nHost: shop.example\r\n\r\n", reply("picture"))
	p := inspect(t, c, shopRules)
	p.expectText("h1", "No alert from 3 rules, but not all was inspected")
	p.expectListed("/logo")

	p = inspect(t, newCapture(), shopRules)
	p.expectText("h1", "No packet was inspected")
	p.expect(count("#desk:not([hidden]), #when:not([hidden])"), "0")
}
