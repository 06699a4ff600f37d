//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testenv"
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

// datagram returns a pcap record of a UDP packet from HOME_NET.
func datagram(port uint16, payload string) []byte {
	const ipHeader, udpHeader = 20, 8
	size := ipHeader + udpHeader + len(payload)
	record, _ := binary.Append(nil, binary.LittleEndian, []uint32{1_700_000_000, 0, uint32(size), uint32(size)})
	record, _ = binary.Append(record, binary.BigEndian, []uint16{
		0x4500, uint16(size), 0, 0, 0x4011, 0, 198<<8 | 51, 100<<8 | 7, 203 << 8, 113<<8 | 9,
		port, 4000, uint16(size - ipHeader), 0,
	})
	return append(record, payload...)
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
	s.write("pcap/cut.pcap", whole[:len(whole)-1])
	s.write("pcap/good", whole)
	s.write("pcap/junk.pcap", []byte("overwritten"))
	s.write("pcap/notes.txt", []byte("not a capture"))
	s.write("mixed.rules", []byte(ruleFiles["own.rules"]+"alert udp any any -> any any (nonsense; sid:3;)\n"))

	s.run(2, "pinspot-hunt start ids -S mixed.rules pcap").says("1 of 3 rules do not load, such as mixed.rules:3: ", "--skip-bad-rules")
	s.run(2, "pinspot-hunt start ids -S mixed.rules --skip-bad-rules --log smoke pcap").says(`cannot log "smoke"`)
	s.run(0, "pinspot-hunt start ids -S mixed.rules --skip-bad-rules --id captures pcap").says("warning: 1 of 3 rules")
	out := s.run(2, "pinspot-hunt results --wait captures")
	out.says("^pinspot-hunt: pcap/cut.pcap: truncated", "^pinspot-hunt: pcap/junk.pcap: not a pcap",
		"passed over pcap/notes.txt", "files that failed: 2$")
	const local = "pinspot ids --json -S mixed.rules -r pcap/"
	sameLines(s.t, out.stdout, s.run(2, local+"cut.pcap").stdout+s.run(0, local+"good").stdout)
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
