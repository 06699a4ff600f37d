package ids_test

import (
	"crypto/md5"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func feedWith(t *testing.T, text string) []string {
	path := filepath.Join(t.TempDir(), "feed.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func alertsOfIndicators(t *testing.T, c *traffic.Capture, options ids.IndicatorOptions) []*ids.Event {
	indicators, err := ids.LoadIndicators(options)
	if err != nil {
		t.Fatal(err)
	}
	events, stats := read(t, newEngine(t, loadText(t, silentRule), ids.Options{Indicators: indicators}), c)
	if int(stats.Alerts) != len(events) {
		t.Errorf("%d alerts are counted as %d", len(events), stats.Alerts)
	}
	return events
}

func TestIndicatorsHitWhatTheyNameAndNoMore(t *testing.T) {
	var c traffic.Capture
	c.Exchange(home, "198.51.100.7:8080", traffic.Get("CDN.Shop.example:8080", "/a%20b/get.php?id=1&x=2"), traffic.OK(traffic.Gzip("payload"), "Content-Encoding: gzip"))
	c.Exchange("10.0.0.1:2", "192.0.2.43:443", traffic.ClientHello("xn--bcher-kva.example"), traffic.ServerHello("secure.example"))
	c.Add(traffic.Datagram("[2001:db8::1]:5000", "[2001:db8::5]:53", traffic.Query("a.asked.example")))
	sendMail(&c, "10.0.0.1:3", mailWith("svch0st.exe", "attached"))
	handshake, _ := read(t, newEngine(t, loadText(t, silentRule), ids.Options{Log: []string{"tls"}}), &c)

	hits := map[string]string{ // what each is seen as
		"198.51.100.7": "address", "198.51.100[.]7:8080": "address", "198.51.100.0/29": "address", "2001:DB8:0::5": "address",
		"shop.example": "name", "asked.example": "name", "bücher.example": "name", "http://cdn.shop.example/": "name", "sender.example": "name",
		"hxxps://cdn.shop.example/a%20b/": "URL", "shop.example/a%20b/get.php": "URL", "http://cdn.shop.example/a%20b/get.php?id=1": "URL",
		"CEO@sender.example": "mailbox", "svch0st.exe": "file", sha256Of("payload"): "file", fmt.Sprintf("%X", md5.Sum([]byte("attached"))): "file",
		handshake[0].Field("tls.ja3.hash"): "fingerprint", handshake[0].Field("tls.ja4"): "fingerprint", handshake[0].Field("tls.fingerprint"): "certificate",
	}
	for indicator, sort := range hits {
		events := alertsOfIndicators(t, &c, ids.IndicatorOptions{Feeds: feedWith(t, "indicator,description\n"+indicator+",Some campaign\n")})
		if len(events) != 1 {
			t.Errorf("%s gives\n%s", indicator, eveOf(events))
			continue
		}
		if a := events[0].Alert; !strings.HasPrefix(a.Message, "Listed "+sort) || !strings.HasSuffix(a.Message, ": Some campaign") || a.Priority != 1 {
			t.Errorf("%s gives %+v", indicator, a)
		}
	}
	misses := []string{
		"198.51.100.70", "198.51.100.8/29", "hop.example", "shop.example.org", "b.asked.example", "http://shop.example/", "http://shop.example/a%20b/",
		"cdn.shop.example/a%20b/get", "cdn.shop.example/A%20b/", "cdn.shop.example/a%20b/get.php?id=12", "eo@sender.example", sha256Of("payloa"),
	}
	if events := alertsOfIndicators(t, &c, ids.IndicatorOptions{Feeds: feedWith(t, strings.Join(misses, "\n"))}); len(events) > 0 {
		t.Errorf("decoys give\n%s", eveOf(events))
	}
}

func TestIndicatorsInDoubtAllowedOrUnfit(t *testing.T) {
	var c traffic.Capture
	c.Exchange(home, "198.51.100.7:80", traffic.Get("good.shop.example", "/"), traffic.OK(""))
	options := ids.IndicatorOptions{Feeds: feedWith(t, "198.51.100.7:4444\nshop.example\nGlobal\\Mutex1\n"), AllowLists: feedWith(t, "good.shop.example\n")}
	events := alertsOfIndicators(t, &c, options)
	if len(events) != 1 || events[0].Alert.Priority != 3 || events[0].Alert.Metadata["doubt"] == nil {
		t.Errorf("got\n%s", eveOf(events))
	}
	indicators, _ := ids.LoadIndicators(options)
	if !slices.ContainsFunc(indicators.Warnings(), func(err error) bool { return strings.Contains(err.Error(), "no field for 1 of its indicators") }) {
		t.Errorf("the warnings are %v", indicators.Warnings())
	}
}
