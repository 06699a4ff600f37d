//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// TestHunts shares one pair of servers among the tests that leave them alone.
func TestHunts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	temporal := s.startTemporal()
	s3 := s.startS3()
	s.env = append(s.env, "PINSPOT_HUNT_STORE=hunts")
	s.writeLogs("logs")
	s.startWorker("")

	t.Run("20,000 files", func(t *testing.T) { testManyFiles(s.with(t), temporal) })
	t.Run("bad files", func(t *testing.T) { testBadFiles(s.with(t)) })
	t.Run("bad captures", func(t *testing.T) { testBadCaptures(s.with(t)) })
	t.Run("real captures", func(t *testing.T) { testRealCaptures(s.with(t)) })
	t.Run("executables", func(t *testing.T) { testExecutables(s.with(t)) })
	t.Run("line ends", func(t *testing.T) { testLineEnds(s.with(t)) })
	t.Run("cancel", func(t *testing.T) { testCancel(s.with(t)) })
	t.Run("TLS", func(t *testing.T) { testTLS(s.with(t), temporal) })

	s3.upload("logs") // late, since SeaweedFS takes no object in its first 15 seconds
	t.Run("refusals", func(t *testing.T) { testRefusals(s.with(t)) })
	var waiting sync.WaitGroup // beside the others, since it mostly waits for timeouts
	waiting.Go(func() { t.Run("broken listing", func(t *testing.T) { testBrokenListing(s.with(t), s3) }) })
	defer waiting.Wait()
	t.Run("flaky S3", func(t *testing.T) { testFlakyS3(s.with(t), s3) })
	t.Run("S3 prefixes", func(t *testing.T) { testPrefixes(s.with(t)) })
	t.Run("deep", func(t *testing.T) { testDeep(s.with(t), s3) })
}

func testManyFiles(s *site, temporal *temporalServer) {
	const files = 20_000
	for i := range files {
		s.write(fmt.Sprintf("many/%02d/%03d", i/1000, i%1000), logText(uint64(i), 40))
	}
	s.run(0, "pinspot-hunt start scan --ioc feed.csv --id many --shard-files 78 --wait many").says(`^files: +20000 of 20000$`, `^shards: +257 of 257`)
	want := s.run(0, "pinspot scan --json --ioc feed.csv many").stdout
	sameLines(s.t, s.run(0, "pinspot-hunt results many").stdout, want)

	s.run(0, "pinspot-hunt start scan --ioc feed.csv --id bundled --wait many").says(`^shards: +20 of 20`)
	sameLines(s.t, s.run(0, "pinspot-hunt results bundled").stdout, want)
	if status := s.status("bundled"); status.Done.Amount != status.Planned || status.Planned.Bundled == 0 {
		s.t.Errorf("%+v", status)
	}

	checkHistories(s.t, temporal, "many")
}

// checkHistories is for a workflow and all beneath it. Temporal warns at 10,240 events and 10 MB.
func checkHistories(t *testing.T, temporal *temporalServer, id string) {
	events, size := temporal.history(t, id), 0
	for _, event := range events {
		if size += event.Size(); strings.Contains(event.String(), "APT-X") {
			t.Fatalf("a result passed through Temporal: %v", event)
		}
		if child := event.GetChildWorkflowExecutionStartedEventAttributes(); child != nil {
			checkHistories(t, temporal, child.GetWorkflowExecution().GetWorkflowId())
		}
	}
	if len(events) > 2500 || size > 1<<20 {
		t.Errorf("%s: %d events in %d bytes", id, len(events), size)
	}
}

func testBadFiles(s *site) {
	whole := s.gzipped(logText(1, 200<<10))
	s.write("bad/a.log", logText(2, 100))
	s.write("bad/cut\x1b[2J.gz", whole[:len(whole)/2])
	s.write("bad/z\xff.log", logText(4, 100))
	s.run(0, "pinspot-hunt start scan --ioc feed.csv --id bad -t bad bad").says("the task queue bad has no worker")
	s.run(2, "pinspot-hunt results bad").says("bad is unfinished, and has not listed its archive")

	s.startWorker("-t bad")
	const cut = `bad/cut\\x1b\[2J.gz: gzip data is truncated$`
	s.run(2, "pinspot-hunt start scan --ioc feed.csv --wait bad").says(`^state: +incomplete$`, `^failed: +`+cut)
	want := s.run(2, "pinspot scan --json --ioc feed.csv bad").stdout
	for _, name := range []string{"--wait bad", "hunts/bad"} {
		out := s.run(2, "pinspot-hunt results "+name)
		out.says("^pinspot-hunt: "+cut, "bad is incomplete; files that failed: 1$")
		sameLines(s.t, out.stdout, want)
	}
	offline := s.with(s.t, "TEMPORAL_ADDRESS="+freeAddress(s.t))
	if status := offline.status("hunts/bad"); status.State != folder.Incomplete || status.Done.Failures != 1 {
		s.t.Errorf("%+v", status)
	}
}

func testRefusals(s *site) {
	s.write("bad.hex", []byte("41\n4g\n"))
	check(s.t, os.Mkdir(filepath.Join(s.dir, "unmounted"), 0o700))
	s.run(0, "pinspot-hunt start scan -e absent --id taken --wait logs")
	s.run(1, "pinspot-hunt results taken")
	const start = "start scan --store refused "
	for line, message := range map[string]string{
		start + "--hex -f bad.hex logs":            "bad.hex: line 2: bad hex",
		start + "logs":                             "no patterns",
		start + "-e a missing":                     "missing: no such file or directory",
		start + "-e a unmounted":                   "unmounted: no files are there",
		start + "-e a /dev/null":                   "not a regular file",
		start + "-e a " + inS3 + "typo":            "typo: no files are there",
		start + "-e a s3://no-bucket/a":            `no-bucket/a: .*\(NoSuchBucket\)`,
		start + "-e a --no-sign-request " + inS3:   `\(AccessDenied\)`,
		start + "-e a gs://bucket":                 "neither a path nor s3://",
		start + "-e a -g [ logs":                   "bad glob",
		start + "-e a --id ../up logs":             "must be up to 100 letters",
		start + "-e a --id taken logs":             "there already is a hunt taken",
		start + "-e a --shard-size 1 logs":         "at least 4096 bytes",
		start + "-e a -n nowhere logs":             "Namespace nowhere is not found",
		"start scan -e a --store feed.csv/in logs": "hunt.json: not a directory",
		"status nobody":                            "nobody: no such hunt",
		"results ./logs":                           "logs/hunt.json: no such file",
		"cancel taken":                             "taken has already ended: it is complete",
	} {
		s.run(2, "pinspot-hunt "+line).says("^pinspot-hunt: .*" + message)
	}
	if _, err := os.Stat(filepath.Join(s.dir, "refused")); err == nil {
		s.t.Error("a hunt that was refused has left a folder")
	}
}

func testCancel(s *site) {
	s.write("long/a.log", logText(1, 100))
	s.write("long/b.zst", s.slowLog(50_000))
	s.run(0, "pinspot-hunt start scan --ioc feed.csv --id long --shard-files 1 long")
	eventually(s.t, "one shard is left", func() bool {
		status := s.status("long")
		return status.Done.Shards == 1 && len(status.Running) == 1 && status.Running[0].Bytes > 0
	})
	s.run(0, "pinspot-hunt cancel long")
	out := s.run(2, "pinspot-hunt results --wait long")
	out.says("long is cancelled; files that are not searched to their end: 1$")
	sameLines(s.t, out.stdout, s.run(0, "pinspot scan --json --ioc feed.csv long/a.log").stdout)
	if status := s.status("long"); status.State != folder.Cancelled || status.Done.Files != 1 {
		s.t.Errorf("%+v", status)
	}
}

func testLineEnds(s *site) {
	s.write("windows.txt", []byte("bad\r\n"))
	s.run(0, "pinspot-hunt start scan -x -e bad --id lf windows.txt")
	s.run(1, "pinspot-hunt results --wait lf").says("--crlf finds them")
	s.run(0, "pinspot-hunt start scan -x --crlf -e bad --id crlf windows.txt")
	sameLines(s.t, s.run(0, "pinspot-hunt results --wait crlf").stdout, s.run(0, "pinspot scan --json -x --crlf -e bad windows.txt").stdout)
}

func testPrefixes(s *site) {
	for i, c := range []struct{ hunt, local string }{
		{inS3 + "logs/large.log", "logs/large.log"},
		{inS3 + "logs/lar", "logs/large.log logs/large.log.gz"},
		{"-w -g *.log -g !1 -g !large* " + inS3 + "logs/", "-w -g *.log -g !1 -g !large* logs"},
	} {
		s.run(0, fmt.Sprintf("pinspot-hunt start scan -e bad --id prefix%d %s", i, c.hunt))
		got := s.run(0, fmt.Sprintf("pinspot-hunt results --wait prefix%d", i)).stdout
		sameLines(s.t, strings.ReplaceAll(got, inS3, ""), s.run(0, "pinspot scan --json -e bad "+c.local).stdout)
	}
}

func TestAServerThatIsAwayIsNamed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("log", nil)
	closed := freeAddress(t)
	for _, line := range []string{"worker", "status a", "results a", "cancel a", "start scan -e a --store hunts log"} {
		s.run(2, "pinspot-hunt "+line+" --address "+closed).says("^pinspot-hunt: cannot reach Temporal at " + closed + ": .*refused")
	}
	s.with(t, "AWS_ENDPOINT_URL=http://"+closed).run(2, "pinspot-hunt results "+inS3+"a").says("cannot reach S3 at " + closed + ": .*refused")
}
