package perf

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A ring is the buffer that the kernel writes records to.
type ring struct {
	fd      int // of the event that owns it
	mapped  []byte
	control *unix.PerfEventMmapPage
	data    []byte
}

// mapRing maps at least size bytes, or as much as the limit on locked memory allows.
func mapRing(fd, size, minSize int) (*ring, error) {
	page := os.Getpagesize()
	for size = max(page, 1<<bits.Len(uint(max(size, minSize)-1))); ; size /= 2 {
		mapped, err := unix.Mmap(fd, 0, page+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		switch isLimit := errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOMEM); {
		case err == nil:
			return &ring{fd, mapped, (*unix.PerfEventMmapPage)(unsafe.Pointer(&mapped[0])), mapped[page:]}, nil
		case !isLimit:
			return nil, fmt.Errorf("mapping the buffer for samples: %w", err)
		case size/2 < max(page, minSize):
			return nil, fmt.Errorf("mapping the buffer for samples: %w\nRaise kernel.perf_event_mlock_kb, or the limit on locked memory (ulimit -l)", err)
		}
	}
}

// drain visits the records that are waiting. A body is only valid during its visit.
func (r *ring) drain(visit func(Header, []byte)) {
	head, tail := atomic.LoadUint64(&r.control.Data_head), r.control.Data_tail
	for tail < head {
		at := int(tail % uint64(len(r.data)))
		header := DecodeHeader(r.data[at:]) // records are aligned, so a header never wraps
		size := max(int(header.Size), HeaderSize)
		record := r.data[at:min(at+size, len(r.data))]
		if wrapped := size - len(record); wrapped > 0 {
			record = append(record[:len(record):len(record)], r.data[:wrapped]...)
		}
		visit(header, record[HeaderSize:])
		tail += uint64(size)
		atomic.StoreUint64(&r.control.Data_tail, tail)
	}
}
