//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// trial is one hunt of a fault test. Its first shard is slow.
type trial struct {
	id, start string
	local     []string // the commands whose output it must equal
	victim    *daemon
}

func TestResultsSurviveAKilledWorkerAndARestartedServer(t *testing.T) {
	t.Parallel()
	for name, prefix := range map[string]string{"directory": "", "S3": inS3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testFaults(t, prefix)
		})
	}
}

func testFaults(t *testing.T, prefix string) {
	s := newSite(t)
	temporal := s.startTemporal()
	s.writeLogs("logs")
	s.write("logs/0-slow.zst", s.slowLog(1000))
	trials := []*trial{
		{id: "scan", start: "scan --ioc feed.csv " + prefix + "logs", local: []string{"scan --json --ioc feed.csv logs"}},
		{id: "ids", start: "ids -c rules/suricata.yaml --shard-files 1 " + prefix + "captures"},
	}
	for _, capture := range s.writeCaptures("captures") {
		trials[1].local = append(trials[1].local, "ids --json -c rules/suricata.yaml -r "+capture)
	}
	isStored := func(name string) bool {
		_, err := fs.Stat(os.DirFS(s.dir), name)
		return !errors.Is(err, fs.ErrNotExist)
	}
	if prefix == inS3 {
		s3 := s.startS3()
		s3.upload("logs")
		s3.upload("captures")
		isStored = func(name string) bool {
			_, err := s3.client.StatObject(t.Context(), bucket, name, minio.StatObjectOptions{})
			return minio.ToErrorResponse(err).Code != "NoSuchKey"
		}
	}

	for _, h := range trials {
		h.victim = s.startWorker("-j1 --shards 1 -t " + h.id)
		s.run(0, fmt.Sprintf("pinspot-hunt start %s --store %shunts --id %s -t %[3]s --shard-size 64KiB --heartbeat-timeout 3s", h.start, prefix, h.id))
		s.awaitFirstShard(h)
		if h.victim.kill(); isStored("hunts/" + h.id + "/results/00000000.jsonl.zst") {
			t.Fatal("the shard ended before the kill")
		}
	}

	var survivors []*daemon
	for _, h := range trials {
		survivors = append(survivors, s.startWorker("-j1 -t "+h.id), s.startWorker("-j1 -t "+h.id))
	}
	if state := s.status(trials[len(trials)-1].id).State; state != folder.Running {
		t.Fatalf("the hunt is %s before the restart", state)
	}
	temporal.kill()
	temporal.start()

	for _, h := range trials {
		got := s.run(0, "pinspot-hunt results --wait "+h.id).stdout
		var want strings.Builder
		for _, line := range h.local {
			want.WriteString(s.run(0, "pinspot "+line).stdout)
		}
		sameLines(t, strings.ReplaceAll(got, inS3, ""), want.String())
		if done := s.status(h.id); done.State != folder.Complete || done.Done.Amount != done.Planned || done.Done.Records != int64(strings.Count(got, "\n")) {
			t.Errorf("%d records, and the status %+v", strings.Count(got, "\n"), done)
		}
		if attempts := temporal.attemptsOf(t, h.id, "0"); attempts < 2 {
			t.Errorf("the interrupted shard had %d attempts", attempts)
		}
	}
	for _, worker := range survivors {
		if loads := strings.Count(worker.output(), "msg=loaded"); loads > 1 {
			t.Errorf("a worker loaded its hunt %d times", loads)
		}
	}
}

// awaitFirstShard returns once the victim has read some of it. If the first heartbeat came too early
// to show that, the next may come too late, so half a second of work will do as well.
func (s *site) awaitFirstShard(h *trial) {
	var taken time.Time
	eventually(s.t, "the slow shard is under way", func() bool {
		running := s.status(h.id).Running
		if len(running) != 1 || running[0].Shard != 0 || !strings.HasPrefix(running[0].Worker, strconv.Itoa(h.victim.cmd.Process.Pid)+"@") {
			return false
		}
		taken = cmp.Or(taken, time.Now())
		return running[0].Bytes > 0 || time.Since(taken) > time.Second/2
	})
}

func (server *temporalServer) attemptsOf(t *testing.T, id, activity string) int32 {
	var scheduled int64
	for _, event := range server.history(t, id) {
		if event.GetActivityTaskScheduledEventAttributes().GetActivityId() == activity {
			scheduled = event.GetEventId()
		}
		if started := event.GetActivityTaskStartedEventAttributes(); started != nil && started.GetScheduledEventId() == scheduled {
			return started.GetAttempt()
		}
	}
	return 0
}
