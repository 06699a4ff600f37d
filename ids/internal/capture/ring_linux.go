package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	blockSize    = 512 << 10 // holds a segment that the card has coalesced
	blocksInRing = 64
	blockTimeout = 20 * time.Millisecond // after which the kernel hands over a block that is not full
)

// A ring is an AF_PACKET socket with a TPACKET_V3 ring.
type ring struct {
	fd       int
	memory   []byte
	next     int // the block to read
	link     LinkType
	loopback bool
}

// openRing joins a fan-out group, or with group 0 founds one. It receives nothing until start, since a
// socket gets copies of all packets between binding and joining.
func openRing(iface *net.Interface, group *int) (_ *ring, err error) {
	r := &ring{link: LinkEthernet, loopback: iface.Flags&net.FlagLoopback != 0}
	kind := unix.SOCK_RAW
	if len(iface.HardwareAddr) != 6 && !r.loopback { // a tunnel, whose header the kernel is to take off
		kind, r.link = unix.SOCK_DGRAM, LinkRaw
	}
	if r.fd, err = unix.Socket(unix.AF_PACKET, kind|unix.SOCK_CLOEXEC, 0); err != nil {
		return nil, err
	}
	const frameSize = 2048 // only checked, in this version of the ring
	layout := unix.TpacketReq3{
		Block_size: blockSize, Block_nr: blocksInRing, Frame_size: frameSize, Frame_nr: blockSize / frameSize * blocksInRing,
		Retire_blk_tov: uint32(blockTimeout.Milliseconds()),
	}
	refuseAll := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET}}
	promiscuous := unix.PacketMreq{Ifindex: int32(iface.Index), Type: unix.PACKET_MR_PROMISC}
	everyProtocol := binary.NativeEndian.Uint16([]byte{0, unix.ETH_P_ALL})
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"set a filter", func() error {
			return unix.SetsockoptSockFprog(r.fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &refuseAll)
		}},
		{"choose TPACKET_V3", func() error { return unix.SetsockoptInt(r.fd, unix.SOL_PACKET, unix.PACKET_VERSION, unix.TPACKET_V3) }},
		{"make a ring", func() error { return unix.SetsockoptTpacketReq3(r.fd, unix.SOL_PACKET, unix.PACKET_RX_RING, &layout) }},
		{"map the ring", func() (err error) {
			r.memory, err = unix.Mmap(r.fd, 0, blockSize*blocksInRing, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
			return err
		}},
		{"bind", func() error {
			return unix.Bind(r.fd, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: iface.Index})
		}},
		{"enter promiscuous mode", func() error {
			return unix.SetsockoptPacketMreq(r.fd, unix.SOL_PACKET, unix.PACKET_ADD_MEMBERSHIP, &promiscuous)
		}},
		{"join the fan-out (is the interface up?)", func() error { return r.join(group) }},
	} {
		if err := step.do(); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot %s: %w", step.what, err), r.close())
		}
	}
	return r, nil
}

// join has the kernel put IPv4 fragments together first, or they would go to another ring than their flow.
func (r *ring) join(group *int) error {
	const founded, idMask = 1 << 16, 0xffff
	mode := uint32(unix.PACKET_FANOUT_HASH | unix.PACKET_FANOUT_FLAG_DEFRAG)
	if *group == 0 {
		mode |= unix.PACKET_FANOUT_FLAG_UNIQUEID
	}
	if err := unix.SetsockoptInt(r.fd, unix.SOL_PACKET, unix.PACKET_FANOUT, int(int32(mode<<16))|*group&idMask); err != nil {
		return err
	}
	joined, err := unix.GetsockoptInt(r.fd, unix.SOL_PACKET, unix.PACKET_FANOUT)
	*group = founded | joined&idMask
	return err
}

func (r *ring) start() error {
	return unix.SetsockoptInt(r.fd, unix.SOL_SOCKET, unix.SO_DETACH_FILTER, 0)
}

func (r *ring) block() (data []byte, header *unix.TpacketHdrV1) {
	data = r.memory[r.next*blockSize:][:blockSize]
	return data, (*unix.TpacketHdrV1)(unsafe.Pointer(&data[unsafe.Offsetof(unix.TpacketBlockDesc{}.Hdr)]))
}

// wait reports whether the next block is ready, after a short wait at most.
func (r *ring) wait() (ready bool, err error) {
	_, header := r.block()
	if atomic.LoadUint32(&header.Block_status)&unix.TP_STATUS_USER != 0 {
		return true, nil
	}
	polled := []unix.PollFd{{Fd: int32(r.fd), Events: unix.POLLIN}}
	if _, err := unix.Poll(polled, int(blockTimeout.Milliseconds())); err != nil && !errors.Is(err, unix.EINTR) {
		return false, err
	}
	if polled[0].Revents&unix.POLLERR != 0 {
		// Reading the error clears it. A link that is down may come up again, but one that is gone will not.
		_, _ = unix.GetsockoptInt(r.fd, unix.SOL_SOCKET, unix.SO_ERROR)
	}
	if address, err := unix.Getsockname(r.fd); err == nil && address.(*unix.SockaddrLinklayer).Ifindex < 0 {
		return false, errors.New("the interface is gone")
	}
	return false, nil
}

// take copies the next block and gives it back to the kernel.
func (r *ring) take(into *liveBlock) {
	data, header := r.block()
	into.data, into.frames = append(into.data[:0], data[:header.Blk_len]...), into.frames[:0]
	at, count := header.Offset_to_first_pkt, header.Num_pkts
	atomic.StoreUint32(&header.Block_status, unix.TP_STATUS_KERNEL)
	r.next = (r.next + 1) % blocksInRing

	for range count {
		h := (*unix.Tpacket3Hdr)(unsafe.Pointer(&into.data[at]))
		from := (*unix.RawSockaddrLinklayer)(unsafe.Pointer(&into.data[at+unix.SizeofTpacket3Hdr]))
		// On loopback every packet is seen twice. A VLAN tag that the card took off stays off, in both directions.
		if !r.loopback || from.Pkttype != unix.PACKET_OUTGOING {
			frame := slices.Clip(into.data[at+uint32(h.Mac):][:h.Snaplen])
			into.frames = append(into.frames, Frame{Data: frame, Time: int64(h.Sec)*1e9 + int64(h.Nsec), Link: r.link})
		}
		at += h.Next_offset
	}
}

// drops returns how many packets found the ring full since the last call.
func (r *ring) drops() uint64 {
	stats, err := unix.GetsockoptTpacketStatsV3(r.fd, unix.SOL_PACKET, unix.PACKET_STATISTICS)
	if err != nil {
		return 0
	}
	return uint64(stats.Drops)
}

func (r *ring) close() (err error) {
	if r.memory != nil {
		err = unix.Munmap(r.memory)
	}
	return errors.Join(err, unix.Close(r.fd))
}
