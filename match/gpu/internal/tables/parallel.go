package tables

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"
)

// leastShare is the least work that is worth a goroutine.
const leastShare = 1 << 12

// inShares divides the indices below n among the cores.
func inShares(n int, work func(from, to int)) {
	share := max(leastShare, n/runtime.GOMAXPROCS(0)+1)
	var workers sync.WaitGroup
	for from := 0; from < n; from += share {
		workers.Go(func() { work(from, min(from+share, n)) })
	}
	workers.Wait()
}

const (
	maxOwners  = 16 // divides the size of every table that byOwner fills
	ownerBatch = 1024
)

// byOwner hands the indices of hashes to visit, in order and on several cores. Hashes that share
// their top bits go to the same core, so each core owns a part of a table that those bits index.
func byOwner(hashes []uint32, visit func(indices []uint32)) {
	owners := floorPowerOfTwo(min(runtime.GOMAXPROCS(0), maxOwners, len(hashes)/leastShare+1))
	var workers sync.WaitGroup
	for owner := range uint32(owners) {
		workers.Go(func() {
			var indices [ownerBatch]uint32
			index := uint32(0)
			for some := range slices.Chunk(hashes, ownerBatch) {
				n := 0
				for _, hash := range some {
					indices[n%ownerBatch] = index
					index++
					if top, _ := bits.Mul32(hash, uint32(owners)); top == owner {
						n++
					}
				}
				visit(indices[:n])
			}
		})
	}
	workers.Wait()
}
