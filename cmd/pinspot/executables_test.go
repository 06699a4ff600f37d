package main

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/packing"
	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A carrier adds the transfer of a file from a client's address.
type carrier func(c *traffic.Capture, client, file string)

var carriers = map[string]carrier{
	"HTTP download": func(c *traffic.Capture, client, file string) {
		c.Exchange(client+":1025", "192.0.2.1:80", traffic.Get("files.example", "/a"), traffic.OK(file))
	},
	"HTTP form": func(c *traffic.Capture, client, file string) {
		form := "--b\r\nContent-Disposition: form-data; name=f; filename=a\r\n\r\n" + file + "\r\n--b--\r\n"
		c.Exchange(client+":1025", "192.0.2.1:80", traffic.Post("files.example", "/", form, "Content-Type: multipart/form-data; boundary=b"), traffic.OK(""))
	},
	"SMTP": mail,
	"FTP":  retrieve,
	"SMB":  writeToShare,
}

// converse has the server and the client speak in turn.
func converse(server, client *traffic.End, turns ...string) {
	for i, turn := range turns {
		[]*traffic.End{server, client}[i%2].Send(turn)
	}
}

func mail(c *traffic.Capture, from, file string) {
	var letter strings.Builder
	letter.WriteString("Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n" +
		"Content-Disposition: attachment; filename=a\r\nContent-Transfer-Encoding: base64\r\n\r\n")
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(file)), 76) {
		fmt.Fprintf(&letter, "%s\r\n", line)
	}
	client, server := c.Connect(from+":1025", "192.0.2.1:25")
	converse(server, client, "220 ready\r\n", "EHLO a\r\n", "250 ok\r\n", "MAIL FROM:<a@a.example>\r\n", "250 ok\r\n",
		"RCPT TO:<b@b.example>\r\n", "250 ok\r\n", "DATA\r\n", "354 go\r\n", letter.String()+"--b--\r\n.\r\n", "250 ok\r\n")
	client.Close()
}

func retrieve(c *traffic.Capture, from, file string) {
	client, server := c.Connect(from+":1025", "192.0.2.1:21")
	converse(server, client, "220 ready\r\n", "USER a\r\n", "230 ok\r\n", "EPSV\r\n", "229 ok (|||5000|)\r\n", "RETR a\r\n", "150 go\r\n")
	_, sender := c.Connect(from+":1026", "192.0.2.1:5000")
	sender.Send(file)
	sender.Close()
	server.Send("226 done\r\n")
	client.Close()
}

func writeToShare(c *traffic.Capture, from, file string) {
	const headerSize, create, closeFile, write = 64, 5, 6, 9
	le := binary.LittleEndian
	message := func(command uint16, body []byte, data string) string {
		header := append([]byte("\xfeSMB"), make([]byte, headerSize-4)...)
		le.PutUint16(header[12:], command)
		return traffic.Sized(4, string(header)+string(body)+data)
	}
	opening, writing := make([]byte, 56), make([]byte, 48)
	le.PutUint16(opening[44:], headerSize+uint16(len(opening)))
	le.PutUint16(opening[46:], 2)
	le.PutUint16(writing[2:], headerSize+uint16(len(writing)))
	le.PutUint32(writing[4:], uint32(len(file)))
	client, server := c.Connect(from+":1025", "192.0.2.1:445")
	client.Send(message(create, opening, "a\x00"))
	server.Send(message(create, make([]byte, 88), ""))
	client.Send(message(write, writing, file))
	client.Send(message(closeFile, make([]byte, 24), ""))
	client.Close()
}

func TestEveryProtocolCarriesEveryKindOfProgram(t *testing.T) {
	w := newWorkshop(t)
	built := func(compiler specimen.Compiler) []byte {
		content, err := os.ReadFile(compiler.Build(t, "attacks/hammer.c", specimen.Stripped...))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	linux, windows := built(specimen.GCC), built(specimen.MinGW)
	files := [][]byte{
		linux, windows, packing.XZ(linux), append([]byte("#!/bin/sh\n"), linux...),
		packing.Zip(packing.Member{Name: "in.exe", Content: windows}), packing.Tar(packing.Member{Name: "in", Content: linux}),
		[]byte("\xcf\xfa\xed\xfe and the rest of a program for macOS"), packing.Gzip([]byte("no program")),
	}
	w.write("unrelated.rules", []byte(unrelatedRule))
	for name, carry := range carriers {
		var c traffic.Capture
		for i, file := range files {
			carry(&c, fmt.Sprint("10.0.0.", i+1), string(file))
		}
		w.write("files.pcap", c.Pcap())
		alerts, summary := w.alerts("-r", "files.pcap", "-S", "unrelated.rules", "--inspect-executables")
		var objects []string
		for _, alert := range alerts {
			object := strings.TrimPrefix(strings.Join(alert.Alert.Metadata["object"], ""), "/")
			objects = append(objects, fmt.Sprint(alert.Alert.SID, ":", object))
		}
		slices.Sort(objects)
		const want = "9200005: 9200005: 9200005:a 9200005:a/in 9200005:a/in.exe 9200005:a@0xa"
		if got := strings.Join(objects, " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
		if strings.Count(summary, "not judged in full") != 1 || !strings.Contains(summary, "a: its format is not read: it is Mach-O") {
			t.Errorf("%s must name the one file that it could not read:\n%s", name, summary)
		}
	}
}
