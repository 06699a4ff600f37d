package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	blockSize    = 512 << 10             // holds a segment that the card has coalesced
	blockTimeout = 20 * time.Millisecond // after which the kernel hands over a block that is not full
	addressSize  = 6                     // of Ethernet
)

// A ring is an AF_PACKET socket with a TPACKET_V3 ring.
type ring struct {
	iface  *net.Interface
	number uint8
	link   LinkType
	fd     int
	memory []byte
	next   int // the offset of the block to read

	frames []ringFrame // those of that block that are not yet dropped
	room   []ringFrame
}

// A ringFrame is a frame whose bytes lie in the ring.
type ringFrame struct {
	Frame
	tag    [4]byte // of the VLAN, which the kernel takes off each frame that it receives
	hasTag bool
}

// appendTo appends the frame as it was on the wire.
func (f *ringFrame) appendTo(dst []byte) []byte {
	const tagOffset = 2 * addressSize
	if !f.hasTag || f.Link != LinkEthernet || len(f.Data) < tagOffset {
		return append(dst, f.Data...)
	}
	dst = append(dst, f.Data[:tagOffset]...)
	dst = append(dst, f.tag[:]...)
	return append(dst, f.Data[tagOffset:]...)
}

func openRing(iface *net.Interface, number uint8, blocks int, filter Filter) (_ *ring, err error) {
	if iface.Flags&net.FlagUp == 0 {
		return nil, errors.New("the interface is down")
	}
	r := &ring{iface: iface, number: number, link: LinkEthernet}
	kind := unix.SOCK_RAW
	if len(iface.HardwareAddr) != addressSize && !r.isLoopback() { // a tunnel, whose header the kernel is to take off
		kind, r.link = unix.SOCK_DGRAM, LinkRaw
	}
	r.fd, err = unix.Socket(unix.AF_PACKET, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	const frameSize = 2048 // only checked, in this version of the ring
	layout := unix.TpacketReq3{
		Block_size: blockSize, Block_nr: uint32(blocks), Frame_size: frameSize, Frame_nr: uint32(blockSize / frameSize * blocks),
		Retire_blk_tov: uint32(blockTimeout.Milliseconds()),
	}
	promiscuous := unix.PacketMreq{Ifindex: int32(iface.Index), Type: unix.PACKET_MR_PROMISC}
	everyProtocol := binary.NativeEndian.Uint16([]byte{0, unix.ETH_P_ALL})
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"choose TPACKET_V3", func() error { return unix.SetsockoptInt(r.fd, unix.SOL_PACKET, unix.PACKET_VERSION, unix.TPACKET_V3) }},
		{"make a ring", func() error { return unix.SetsockoptTpacketReq3(r.fd, unix.SOL_PACKET, unix.PACKET_RX_RING, &layout) }},
		{"map the ring", func() (err error) {
			r.memory, err = unix.Mmap(r.fd, 0, blockSize*blocks, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
			return err
		}},
		{"set the filter", func() error { return r.attach(filter) }},
		{"bind", func() error {
			return unix.Bind(r.fd, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: iface.Index})
		}},
		{"enter promiscuous mode", func() error {
			return unix.SetsockoptPacketMreq(r.fd, unix.SOL_PACKET, unix.PACKET_ADD_MEMBERSHIP, &promiscuous)
		}},
	} {
		if err := step.do(); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot %s: %w", step.what, err), r.close())
		}
	}
	return r, nil
}

func (r *ring) isLoopback() bool { return r.iface.Flags&net.FlagLoopback != 0 }

func (r *ring) attach(filter Filter) error {
	if filter == nil {
		return nil
	}
	instructions, err := filter.ForKernel(r.link)
	if err != nil {
		return err
	}
	program := make([]unix.SockFilter, len(instructions))
	for i, in := range instructions {
		program[i] = unix.SockFilter{Code: in.Op, Jt: in.Jt, Jf: in.Jf, K: in.K}
	}
	return unix.SetsockoptSockFprog(r.fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
}

// seal lets no more packets in.
func (r *ring) seal() error {
	refuseAll := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET}}
	return unix.SetsockoptSockFprog(r.fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &refuseAll)
}

func (r *ring) header() *unix.TpacketHdrV1 {
	return (*unix.TpacketHdrV1)(unsafe.Pointer(&r.memory[r.next+int(unsafe.Offsetof(unix.TpacketBlockDesc{}.Hdr))]))
}

// holdsFrames reports whether the next block has any, though the kernel may not have handed it over yet.
func (r *ring) holdsFrames() bool { return atomic.LoadUint32(&r.header().Num_pkts) > 0 }

// nextStamp returns the time of the first frame that is ready, and puts those of its block in hand.
func (r *ring) nextStamp() (stamp int64, ok bool) {
	for len(r.frames) == 0 {
		if atomic.LoadUint32(&r.header().Block_status)&unix.TP_STATUS_USER == 0 {
			return 0, false
		}
		r.readBlock()
		r.drop(0)
	}
	return r.frames[0].Time, true
}

func (r *ring) readBlock() {
	r.room = r.room[:0]
	at := r.next + int(r.header().Offset_to_first_pkt)
	for range r.header().Num_pkts {
		h := (*unix.Tpacket3Hdr)(unsafe.Pointer(&r.memory[at]))
		from := (*unix.RawSockaddrLinklayer)(unsafe.Pointer(&r.memory[at+unix.SizeofTpacket3Hdr]))
		if isEcho := r.isLoopback() && from.Pkttype == unix.PACKET_OUTGOING; !isEcho {
			r.room = append(r.room, r.frameOf(h, r.memory[at+int(h.Mac):][:h.Snaplen]))
		}
		at += int(h.Next_offset)
	}
	r.frames = r.room
}

func (r *ring) frameOf(h *unix.Tpacket3Hdr, data []byte) ringFrame {
	stamp := int64(h.Sec)*1e9 + int64(h.Nsec)
	f := ringFrame{Frame: Frame{Data: data, Time: stamp, Clock: stamp, Link: r.link, Interface: r.number, Cut: h.Len > h.Snaplen}}
	f.hasTag = h.Status&unix.TP_STATUS_VLAN_VALID != 0
	tagType := uint16(unix.ETH_P_8021Q)
	if h.Status&unix.TP_STATUS_VLAN_TPID_VALID != 0 {
		tagType = h.Hv1.Vlan_tpid
	}
	binary.BigEndian.PutUint16(f.tag[:], tagType)
	binary.BigEndian.PutUint16(f.tag[2:], uint16(h.Hv1.Vlan_tci))
	return f
}

// drop lets go of the first frames in hand. With the last, their block goes back to the kernel.
func (r *ring) drop(count int) {
	r.frames = r.frames[count:]
	if len(r.frames) == 0 {
		atomic.StoreUint32(&r.header().Num_pkts, 0)
		atomic.StoreUint32(&r.header().Block_status, unix.TP_STATUS_KERNEL)
		r.next = (r.next + blockSize) % len(r.memory)
	}
}

// isGone reports whether the interface was removed. One that is only down may come up again.
func (r *ring) isGone() bool {
	_, _ = unix.GetsockoptInt(r.fd, unix.SOL_SOCKET, unix.SO_ERROR) // reading the error clears it
	address, err := unix.Getsockname(r.fd)
	return err == nil && address.(*unix.SockaddrLinklayer).Ifindex < 0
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
