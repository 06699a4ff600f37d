package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestIDSLive(t *testing.T) {
	sensor, visitor := newNeighbours(t)
	sensor.serve(t, "192.0.2.1:8080")

	dir := t.TempDir()
	rules, eve, messages := filepath.Join(dir, "live.rules"), filepath.Join(dir, "eve.json"), filepath.Join(dir, "stderr")
	setRule := func(options string) {
		must(t, os.WriteFile(rules, []byte("alert http any any -> any any (flow:established; http.uri; "+options+")"), 0o600))
	}
	setRule(`content:"/before"; flowbits:set,seen; sid:1;`)
	cmd := sensor.listen(t, messages, "-i", "near", "-S", rules, "-l", dir, "-j", "3", "--log", "flow", "--metrics", ":9917")

	get := visitor.dial(t, "192.0.2.1:8080")
	get("/before")
	awaitText(t, eve, `"signature_id":1,`)
	awaitText(t, eve, `"in_iface":"near"`)

	setRule("nonsense;")
	must(t, cmd.Process.Signal(syscall.SIGUSR2))
	awaitText(t, messages, "the rules stay as they were")
	must(t, os.Rename(eve, eve+".1"))
	must(t, cmd.Process.Signal(syscall.SIGHUP))
	awaitText(t, messages, "reopened the logs")
	setRule(`content:"/after"; flowbits:isset,seen; sid:2;`)
	must(t, cmd.Process.Signal(syscall.SIGUSR2))
	awaitText(t, messages, "reloaded: 1 rule")

	get("/after") // on the connection from before the reload
	awaitText(t, eve, `"signature_id":2,`)
	metrics := sensor.dial(t, "127.0.0.1:9917")("/metrics")
	for _, want := range []string{"kernel_drops_total 0", "reloads_total 1", "reload_failures_total 1", "rules 1"} {
		if !strings.Contains(metrics, "\npinspot_ids_"+want+"\n") {
			t.Errorf("the metrics lack %s:\n%s", want, metrics)
		}
	}

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	must(t, cmd.Wait())
	awaitText(t, messages, "2 alerts from 2 rules")
	awaitText(t, eve, `"reason":"shutdown","alerted":true`)
}

const visits = 100

// expectEveryAlert has sensors of 1, 2 and 8 workers listen side by side, and stops them as soon as the traffic has
// been sent. It returns the log of the last.
func expectEveryAlert(t *testing.T, sensor *namespace, interfaces []string, alerts int, send func()) (eve string) {
	rules := filepath.Join(t.TempDir(), "live.rules")
	must(t, os.WriteFile(rules, []byte(`alert http any any -> any any (flow:established; http.uri; content:"/visit"; sid:1;)
alert http any any -> any any (flow:established; file.data; content:"not found"; sid:2;)`), 0o600))
	sensors := map[string]*exec.Cmd{}
	for _, workers := range []string{"1", "2", "8"} {
		dir := t.TempDir()
		sensors[dir] = sensor.listen(t, filepath.Join(dir, "stderr"), append([]string{"-S", rules, "-l", dir, "-j", workers}, interfaces...)...)
	}
	send()
	for _, cmd := range sensors {
		must(t, cmd.Process.Signal(syscall.SIGTERM))
	}
	for dir, cmd := range sensors {
		must(t, cmd.Wait())
		log, err := os.ReadFile(filepath.Join(dir, "eve.json"))
		must(t, err)
		eve = string(log)
		if got := strings.Count(eve, `"event_type":"alert"`); got != alerts {
			summary, _ := os.ReadFile(filepath.Join(dir, "stderr"))
			t.Errorf("%v: %d alerts of %d:\n%s", cmd.Args, got, alerts, summary)
		}
	}
	return eve
}

func TestLiveThroughVXLAN(t *testing.T) {
	sensor, visitor := newNeighbours(t)
	sensor.ip(t, "link add tunnel type vxlan id 7 remote 192.0.2.2 dstport 4789", "addr add 198.51.100.1/24 dev tunnel", "link set tunnel up")
	visitor.ip(t, "link add tunnel type vxlan id 7 remote 192.0.2.1 dstport 4789", "addr add 198.51.100.2/24 dev tunnel", "link set tunnel up")
	sensor.serve(t, "198.51.100.1:8080")
	expectEveryAlert(t, sensor, []string{"-i", "near"}, 2*visits, func() {
		for range visits {
			visitor.dial(t, "198.51.100.1:8080")("/visit")
		}
	})
}

// Not every kernel has VLAN devices, so the test tags frames itself. The kernel strips the outer tag of those that
// the sensor's host receives, and leaves it on those that it sends.
func TestLiveThroughVLANs(t *testing.T) {
	const addressesSize, sourcePortOffset, serverPort = 12, 34, "\x00\x50"
	sensor, visitor := newNeighbours(t)
	near, far := sensor.plug(t, "near"), visitor.plug(t, "far")
	var c traffic.Capture
	for i := range visits {
		c.Exchange(fmt.Sprint("203.0.113.2:", 2000+i), "203.0.113.1:80", traffic.Get("a", "/visit"), traffic.OK("not found"))
	}
	tags := map[string]string{"10": "\x81\x00\x00\x0a", "20": "\x81\x00\x00\x14", "30,10": "\x88\xa8\x00\x1e\x81\x00\x00\x0a"}
	eve := expectEveryAlert(t, sensor, []string{"-i", "near", "--filter", "tcp port 80 and (vlan 10 or vlan 20 or vlan 30)"}, 2*visits*len(tags), func() {
		for _, frame := range c.Frames {
			from, to := far, near
			if bytes.HasPrefix(frame.Data[sourcePortOffset:], []byte(serverPort)) {
				from, to = near, far
			}
			for _, tag := range tags {
				from.sendTo(t, to, slices.Concat(frame.Data[:addressesSize], []byte(tag), frame.Data[addressesSize:]))
			}
		}
	})
	for ids := range tags {
		if got := strings.Count(eve, `"vlan":[`+ids+`]`); got != 2*visits {
			t.Errorf("%d alerts name VLAN %s", got, ids)
		}
	}
}

// As from a tap, each direction comes in on an interface of its own.
func TestLiveOnTwoInterfaces(t *testing.T) {
	sensor, visitor := newNeighbours(t)
	sensor.ip(t, fmt.Sprint("link add near2 type veth peer name far2 netns ", visitor.thread), "link set near2 up")
	visitor.ip(t, "link set far2 up")
	cables := [2][2]plug{{visitor.plug(t, "far"), sensor.plug(t, "near")}, {visitor.plug(t, "far2"), sensor.plug(t, "near2")}}
	var c traffic.Capture
	for i := range visits {
		c.Exchange(fmt.Sprint("203.0.113.2:", 2000+i), "203.0.113.1:80", traffic.Get("a", "/visit"), traffic.OK("not found"))
	}
	expectEveryAlert(t, sensor, []string{"-i", "near", "-i", "near2"}, 2*visits, func() {
		const lastOfSourceAddress = 29
		for _, frame := range c.Frames {
			cable := cables[frame.Data[lastOfSourceAddress]%2]
			cable[0].sendTo(t, cable[1], frame.Data)
		}
	})
}

func TestLiveEvidenceBehindAFilter(t *testing.T) {
	sensor, visitor := newNeighbours(t)
	sensor.serve(t, "192.0.2.1:8080")
	sensor.serve(t, "192.0.2.1:8081")
	dir := t.TempDir()
	rules, recorded, messages := filepath.Join(dir, "live.rules"), filepath.Join(dir, "alerts.pcapng"), filepath.Join(dir, "stderr")
	must(t, os.WriteFile(rules, []byte(`alert http any any -> any any (msg:"A visit"; http.uri; content:"/visit"; sid:1;)`), 0o600))
	cmd := sensor.listen(t, messages, "-i", "near", "-S", rules, "-l", dir, "--log", "stats", "--set", "stats.interval=1",
		"--filter", "tcp port 8081 and net 192.0.2.0/24", "--alert-pcap", recorded)

	visitor.dial(t, "192.0.2.1:8080")("/visit")
	visitor.dial(t, "192.0.2.1:8081")("/harmless")
	get := visitor.dial(t, "192.0.2.1:8081")
	get("/before")
	awaitText(t, filepath.Join(dir, "eve.json"), `"kernel_drops":0`)
	get("/visit")
	awaitText(t, recorded, "[1:1:0] A visit")
	awaitText(t, recorded, "GET /before")

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	must(t, cmd.Wait())
	awaitText(t, messages, "1 alert from 1 rule")
	awaitText(t, messages, " 2 flows")
	if data, err := os.ReadFile(recorded); err != nil || bytes.Contains(data, []byte("/harmless")) {
		t.Errorf("a flow without an alert is recorded, or %v", err)
	}
}
