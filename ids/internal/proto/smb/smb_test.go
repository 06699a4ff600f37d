package smb_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/smb"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	player = prototest.Stream(smb.Protocol)
	le     = binary.LittleEndian
)

const headerSize = 64

// message has one command, on tree 0 and file 0.
func message(kind uint16, id uint64, body []byte, data string) string {
	header := append([]byte("\xfeSMB"), make([]byte, headerSize-4)...)
	le.PutUint16(header[12:], kind)
	le.PutUint64(header[24:], id)
	return traffic.Sized(4, string(header)+string(body)+data)
}

// open names the file "a".
func open(size uint64) turns {
	request, response := make([]byte, 56), make([]byte, 88)
	le.PutUint16(request[44:], headerSize+56)
	le.PutUint16(request[46:], 2)
	le.PutUint64(response[48:], size)
	return turns{client(message(5, 1, request, "a\x00")), server(message(5, 1, response, ""))}
}

func write(offset uint64, data string) prototest.Turn {
	body := make([]byte, 48)
	le.PutUint16(body[2:], headerSize+48)
	le.PutUint32(body[4:], uint32(len(data)))
	le.PutUint64(body[8:], offset)
	return client(message(9, 2, body, data))
}

func askToRead(id, offset uint64) prototest.Turn {
	body := make([]byte, 48)
	le.PutUint64(body[8:], offset)
	return client(message(8, id, body, ""))
}

func answer(id uint64, data string) prototest.Turn {
	body := make([]byte, 16)
	body[2] = headerSize + 16
	le.PutUint32(body[4:], uint32(len(data)))
	return server(message(8, id, body, data))
}

var closeFile = client(message(6, 9, make([]byte, 24), ""))

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 445, map[string]string{
		closeFile.Data: "smb", "\x00\x00\x00\x20\xffSMB": "smb", "\x81\x00\x00\x44 EB": "smb", "\x00\x00\x00\x20\xfcSMB": "failed",
	})
}

func TestWritesInAnyOrder(t *testing.T) {
	player.Check(t, append(open(0), write(4, "ef"), write(0, "ab"), write(1, "bcd"), closeFile), "0> file.name: a", "0> file.data: abcdef", "0> whole a: abcdef")
}

func TestRepliesInAnyOrder(t *testing.T) {
	player.Check(t, append(open(4), askToRead(2, 0), askToRead(3, 2), answer(3, "cd"), answer(2, "ab")), "0< file.data: abcd", "0< whole a: abcd")
}

func TestFilesThatAreNotWhole(t *testing.T) {
	player.Check(t, append(open(0), write(0, "ab"), write(4, "ef"), closeFile), "0> file.data: abef", "0> incomplete")
	player.Check(t, append(open(0), write(0, "never closed")), "0> file.data: never closed", "0> incomplete")
	player.Check(t, append(open(9), askToRead(2, 0), answer(2, "start"), closeFile), "0< file.data: start", "0< incomplete")
}

func TestMessageTooLongToWaitFor(t *testing.T) {
	long := strings.Repeat("0123456789", 20_000)
	player.Check(t, append(open(0), write(0, long), closeFile), "0> file.data: "+long[:100<<10], "0> whole a: "+long, "hit body_size")

	data := write(0, long).Data
	player.Check(t, append(open(0), client(data[:150_000]).ThenLoses(9), client(data[150_009:]), closeFile), "0> incomplete")
}

func TestPipesAreNoFiles(t *testing.T) {
	player.Check(t, turns{server(message(3, 1, []byte{16, 0, 2}, "")), write(0, "call"), closeFile}, "!file")
}

func FuzzParser(f *testing.F) {
	opening := open(2)
	player.Fuzz(f, [4]string{opening[0].Data, opening[1].Data, askToRead(2, 0).Data + write(2, "cd").Data, answer(2, "ab").Data})
}
