package perf

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A ring is the buffer that the kernel writes records to.
type ring struct {
	fd      int   // of the event that owns it
	sharers []int // the other events that write to it
	mapped  []byte
	control *unix.PerfEventMmapPage
	data    []byte
}

// mapData gives the ring its memory, whose size is a power of two.
func (r *ring) mapData(size int) error {
	page := os.Getpagesize()
	mapped, err := unix.Mmap(r.fd, 0, page+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("mapping the buffer for samples: %w", err)
	}
	r.mapped = mapped
	r.control = (*unix.PerfEventMmapPage)(unsafe.Pointer(&mapped[0]))
	r.data = mapped[page:]
	for _, fd := range r.sharers {
		err = errors.Join(err, r.redirect(fd))
	}
	return err
}

func (r *ring) redirect(fd int) error {
	return os.NewSyscallError("redirecting an event", unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_OUTPUT, r.fd))
}

func (r *ring) unmap() error {
	mapped := r.mapped
	if mapped == nil {
		return nil
	}
	r.mapped, r.control, r.data = nil, nil, nil
	return unix.Munmap(mapped)
}

// drain visits the records that are waiting. A body is only valid during its visit.
func (r *ring) drain(visit func(Header, []byte)) {
	if r.mapped == nil {
		return
	}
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
