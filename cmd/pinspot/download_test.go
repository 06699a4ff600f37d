package main

import (
	"encoding/binary"
	"net/netip"
	"slices"
)

var clientAddress, serverAddress = netip.MustParseAddr("192.168.1.20"), netip.MustParseAddr("203.0.113.7")

// A download is a GET and all that the server answers.
type download struct {
	url      string
	response []byte
}

// capture returns a pcap file of raw IP with a connection for each download. Checksums are left out.
func capture(downloads ...download) []byte {
	const (
		fin, syn, ack          = 1, 2, 16
		rawIP, tcp, headerSize = 101, 6, 40
		client, server         = 0, 1
	)
	var file []byte
	appendWords := func(words ...uint32) {
		for _, word := range words {
			file = binary.LittleEndian.AppendUint32(file, word)
		}
	}
	appendWords(0xa1b2c3d4, 4<<16|2, 0, 0, 1<<16, rawIP)

	var microseconds uint32
	for i, d := range downloads {
		addresses, ports, next := [2]netip.Addr{clientAddress, serverAddress}, [2]uint16{40000 + uint16(i), 80}, [2]uint32{1000, 5000}
		send := func(from int, flags byte, payload []byte) {
			to, size, order := 1-from, uint32(headerSize+len(payload)), binary.BigEndian
			microseconds++
			appendWords(1_700_000_000, microseconds, size, size)
			file = append(file, 0x45, 0, byte(size>>8), byte(size), 0, 0, 0, 0, 64, tcp, 0, 0)
			file = append(append(file, addresses[from].AsSlice()...), addresses[to].AsSlice()...)
			file = order.AppendUint16(order.AppendUint16(file, ports[from]), ports[to])
			file = order.AppendUint32(order.AppendUint32(file, next[from]), next[to]*uint32(flags/ack))
			file = append(append(file, 0x50, flags, 0xff, 0xff, 0, 0, 0, 0), payload...)
			if next[from] += uint32(len(payload)); flags&(syn|fin) != 0 {
				next[from]++
			}
		}
		send(client, syn, nil)
		send(server, syn|ack, nil)
		send(client, ack, nil)
		send(client, ack, []byte("GET "+d.url+" HTTP/1.1\r\nHost: files.example\r\n\r\n"))
		for segment := range slices.Chunk(d.response, 1400) {
			send(server, ack, segment)
			send(client, ack, nil)
		}
		send(server, fin|ack, nil)
		send(client, fin|ack, nil)
		send(server, ack, nil)
	}
	return file
}
