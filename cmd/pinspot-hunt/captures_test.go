//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// The rules mean something else without any one of these files, which no worker reads.
var ruleFiles = map[string]string{
	"suricata.yaml": "vars:\n  address-groups:\n    HOME_NET: 198.51.100.0/24\nclassification-file: classes\n" +
		"threshold-file: thresholds\nrule-files: [own.rules]\n",
	"classes":    "config classification: beacon,A beacon,1\n",
	"thresholds": "suppress gen_id 1, sig_id 2\n",
	"own.rules": `alert udp $HOME_NET any -> any any (msg:"Beacon"; content:"beacon"; classtype:beacon; sid:1;)` + "\n" +
		`alert udp any any -> any any (msg:"Suppressed"; content:"beacon"; sid:2;)` + "\n",
}

// captureHeader opens a pcap file of raw IP packets.
var captureHeader = []byte("\xd4\xc3\xb2\xa1\x02\x00\x04\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x65\x00\x00\x00")

// packet returns a pcap record of an IP packet between HOME_NET and a server. The transport's header
// follows the ports.
func packet(protocol, port uint16, fromServer bool, header []uint16, payload string) []byte {
	const ipHeader, portsSize = 20, 4
	size := ipHeader + portsSize + 2*len(header) + len(payload)
	home, server := []uint16{198<<8 | 51, 100<<8 | 7}, []uint16{203 << 8, 113<<8 | 9}
	ends := slices.Concat(home, server, []uint16{port, 4000})
	if fromServer {
		ends = slices.Concat(server, home, []uint16{4000, port})
	}
	record, _ := binary.Append(nil, binary.LittleEndian, []uint32{1_700_000_000, 0, uint32(size), uint32(size)})
	record, _ = binary.Append(record, binary.BigEndian, slices.Concat([]uint16{0x4500, uint16(size), 0, 0, 0x4000 | protocol, 0}, ends, header))
	return append(record, payload...)
}

func datagram(port uint16, payload string) []byte {
	const udp, headerSize = 17, 8
	return packet(udp, port, false, []uint16{uint16(headerSize + len(payload)), 0}, payload)
}

// download returns a capture of a file of under 60 KB being fetched over HTTP.
func download(file []byte) []byte {
	const tcp, syn, ack, request = 6, 0x02, 0x10, "GET /tool HTTP/1.1\r\nHost: bad.example\r\n\r\n"
	segment := func(fromServer bool, sequence, acknowledged, flags uint16, payload string) []byte {
		return packet(tcp, 1024, fromServer, []uint16{0, sequence, 0, acknowledged, 0x5000 | flags, 0xffff, 0, 0}, payload)
	}
	response := fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(file), file)
	return slices.Concat(captureHeader, segment(false, 0, 0, syn, ""), segment(true, 0, 1, syn|ack, ""),
		segment(false, 1, 1, ack, request), segment(true, 1, 1+uint16(len(request)), ack, response))
}

// writeCaptures returns their names, in order. The first takes seconds to inspect.
func (s *site) writeCaptures(directory string) (names []string) {
	for name, content := range ruleFiles {
		s.write("rules/"+name, []byte(content))
	}
	add := func(name string, content []byte) {
		names = append(names, directory+"/"+name)
		s.write(directory+"/"+name, content)
	}
	add("0-slow.pcap.zst", s.repeated(captureHeader, append(bytes.Repeat(datagram(1024, "quiet"), 20_000), datagram(1025, "beacon")...), 300))
	for i := range uint16(6) {
		capture := bytes.Join([][]byte{captureHeader, bytes.Repeat(datagram(2000, "quiet"), int(i)*100), datagram(3000+i, "beacon")}, nil)
		if i%2 == 0 {
			add(fmt.Sprintf("day/%d.pcap", i), capture)
		} else {
			add(fmt.Sprintf("day/%d.pcap.gz", i), s.gzipped(capture))
		}
	}
	return names
}

func testBadCaptures(s *site) {
	whole := bytes.Join([][]byte{captureHeader, datagram(1, "beacon"), datagram(2, "beacon")}, nil)
	s.write("pcap/._good.pcap", []byte("left by macOS"))
	s.write("pcap/.hidden", whole)
	s.write("pcap/cut.pcap", whole[:len(whole)-1])
	s.write("pcap/good", whole)
	s.write("pcap/junk.pcap", []byte("overwritten"))
	s.write("pcap/notes.txt", []byte("not a capture"))
	check(s.t, syscall.Mkfifo(s.dir+"/pcap/pipe", 0o600))
	s.write("mixed.rules", []byte(ruleFiles["own.rules"]+"alert udp any any -> any any (nonsense; sid:3;)\n"))

	s.run(2, "pinspot-hunt start ids -S mixed.rules pcap").says("1 of 3 rules do not load, such as mixed.rules:3: ", "--skip-bad-rules")
	s.run(2, "pinspot-hunt start ids -S mixed.rules --skip-bad-rules --log smoke pcap").says(`cannot log "smoke"`)
	s.run(0, "pinspot-hunt start ids -S mixed.rules --skip-bad-rules --id captures pcap").says("warning: 1 of 3 rules")
	out := s.run(2, "pinspot-hunt results --wait captures")
	out.says("^pinspot-hunt: pcap/cut.pcap: truncated", "^pinspot-hunt: pcap/junk.pcap: not a pcap",
		"passed over pcap/notes.txt", "passed over pcap/._good.pcap", "passed over pcap/pipe: named pipe", "files that failed: 2$")
	const local = "pinspot ids --json -S mixed.rules -r pcap/"
	sameLines(s.t, out.stdout, s.run(0, local+".hidden").stdout+s.run(2, local+"cut.pcap").stdout+s.run(0, local+"good").stdout)
}

func testRealCaptures(s *site) {
	rulePath, directory := testenv.Shared(s.t, "ids", "rules", "et-open.rules.gz"), testenv.Shared(s.t, "ids", "captures")
	s.run(0, fmt.Sprintf("pinspot-hunt start ids -S %s --skip-bad-rules --log dns,tls --id real --shard-files 5 %s", rulePath, directory))

	rules, err := ids.LoadRules(ids.RuleOptions{Paths: []string{rulePath}})
	check(s.t, err)
	engine, err := ids.NewEngine(rules, ids.Options{Log: []string{"dns", "tls"}})
	check(s.t, err)
	captures, err := filepath.Glob(directory + "/*.pcap*")
	check(s.t, err)
	var want []byte
	for _, capture := range captures {
		_, err := engine.ReadFiles(s.t.Context(), []string{capture}, func(e *ids.Event) error {
			want = e.AppendEVE(want)
			return nil
		})
		check(s.t, err)
	}
	check(s.t, engine.Close())
	out := s.run(0, "pinspot-hunt results --wait real")
	out.says(`not inspected in full: flows_without_handshake=\d+`)
	if sameLines(s.t, out.stdout, string(want)); !strings.Contains(out.stdout, `"event_type":"alert"`) {
		s.t.Error("no alert")
	}
}

func testExecutables(s *site) {
	if runtime.GOARCH != "amd64" {
		s.t.Skip("the specimen is for x86-64")
	}
	source := filepath.Join(testenv.Root(s.t), "locate", "testdata", "attacks", "flush_reload.c")
	specimen := filepath.Join(s.dir, "specimen")
	check(s.t, exec.Command(testenv.Program(s.t, "gcc"), "-O2", "-o", specimen, source).Run())
	file, err := os.ReadFile(specimen)
	check(s.t, err)
	s.write("download.pcap", download(file))
	s.write("quiet.rules", []byte(ruleFiles["own.rules"]))

	s.run(0, "pinspot-hunt start ids -S quiet.rules --inspect-executables --id executables download.pcap")
	got := s.run(0, "pinspot-hunt results --wait executables").stdout
	sameLines(s.t, got, s.run(0, "pinspot ids -S quiet.rules --inspect-executables --json -r download.pcap").stdout)
	if !strings.Contains(got, "flush+reload") {
		s.t.Error(got)
	}
}
