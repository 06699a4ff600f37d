//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// stuckArchives has the files of testManyFiles between two prefixes, which startStuckWorker delays.
const stuckArchives = inS3 + "logs/small/0 many " + inS3 + "logs/small/1"

// startStuckWorker starts one whose listing takes long enough for a first part of the plan, and never ends.
func (s *site) startStuckWorker(s3 *s3Server, queue string) *daemon {
	const firstPartTime = 300 * time.Millisecond
	var listings atomic.Int32
	proxy := proxyTo(s3.address)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("prefix") {
			switch listings.Add(1) { // the first two only check the prefixes
			case 3:
				time.Sleep(firstPartTime)
			case 4:
				<-r.Context().Done()
				return
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	return s.with(s.t, "AWS_ENDPOINT_URL="+server.URL).startWorker("-t " + queue)
}

// startPartlyListed returns once a hunt has searched some of what its worker could list.
func (s *site) startPartlyListed(id string) {
	s.run(0, fmt.Sprintf("pinspot-hunt start scan --ioc feed.csv --id %s -t %[1]s --shard-files 2000 --heartbeat-timeout 3s %s", id, stuckArchives))
	eventually(s.t, "a shard is searched", func() bool { return s.status(id).Done.Shards > 0 })
	if status := s.status(id); status.State != folder.Planning || !status.IsPartlyListed {
		s.t.Fatalf("%+v", status)
	}
}

func testBrokenListing(s *site, s3 *s3Server) {
	want := s.run(0, "pinspot scan --json --ioc feed.csv "+strings.ReplaceAll(stuckArchives, inS3, "")).stdout

	victim := s.startStuckWorker(s3, "resumed")
	s.startPartlyListed("resumed")
	victim.kill()
	s.startWorker("-t resumed")

	s.startStuckWorker(s3, "halted")
	s.startPartlyListed("halted")
	s.run(2, "pinspot-hunt results halted").says("halted is unfinished, and has listed only a part of its archive")
	s.run(0, "pinspot-hunt cancel halted")
	out := s.run(2, "pinspot-hunt results --wait halted")
	out.says("halted is cancelled, and has listed only a part of its archive")
	if out.stdout == "" {
		s.t.Error("the cancelled hunt has no records")
	}
	if status := s.run(2, "pinspot-hunt status hunts/halted").stdout; !strings.Contains(status, " of at least ") || strings.Contains(status, "%") {
		s.t.Error(status)
	}

	sameLines(s.t, strings.ReplaceAll(s.run(0, "pinspot-hunt results --wait resumed").stdout, inS3, ""), want)
	if status := s.status("resumed"); status.State != folder.Complete || status.IsPartlyListed || status.Done.Amount != status.Planned {
		s.t.Errorf("%+v", status)
	}
}
