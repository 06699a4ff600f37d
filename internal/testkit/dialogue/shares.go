package dialogue

import (
	"encoding/binary"
	"unicode/utf16"
)

func shares() []Dialogue {
	return []Dialogue{
		{Name: "smb/1", Protocol: "smb", Port: 139, Turns: SMB1Session(), Opening: 4},
		{Name: "smb/2", Protocol: "smb", Port: 445, Turns: SMB2Session(), Opening: 2},
		{Name: "dcerpc/tcp", Protocol: "dcerpc", Port: 49667, Turns: DCERPCSession()},
		{Name: "dcerpc/udp", Protocol: "dcerpc", UDP: true, Port: 135, Turns: DCERPCDatagrams()},
		{Name: "nfs/2", Protocol: "nfs", UDP: true, Port: 2049, Turns: NFS2Session()},
		{Name: "nfs/3", Protocol: "nfs", Port: 2049, Turns: RPCRecords(NFS3Session())},
		{Name: "nfs/4", Protocol: "nfs", Port: 2049, Turns: RPCRecords(NFS4Session())},
	}
}

// littleEndian spells a number in so many bytes, which may be more than it needs.
func littleEndian(width, value int) string {
	return string(append(binary.LittleEndian.AppendUint64(nil, uint64(value)), make([]byte, width)...)[:width])
}

func zeroes(count int) string { return string(make([]byte, count)) }

// UTF16 spells text as Windows does.
func UTF16(text string) (units string) {
	for _, unit := range utf16.Encode([]rune(text)) {
		units += littleEndian(2, int(unit))
	}
	return units
}
