// A timed sum of sharded counters, each on a page of its own.
package main

import (
	"os"
	"strconv"
	"sync/atomic"
	"time"
)

type shard struct {
	hits atomic.Int64
	_    [4088]byte
}

var (
	shards    [16]shard
	latencies [1024]time.Duration
	reported  int64
)

func main() {
	requests := 1000
	if len(os.Args) > 1 {
		requests, _ = strconv.Atoi(os.Args[1])
	}
	for request := range requests {
		shards[request%len(shards)].hits.Add(1)
		start := time.Now()
		for i := range shards {
			reported += shards[i].hits.Load()
		}
		latencies[request%len(latencies)] = time.Since(start)
	}
}
