//go:build linux

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// member is stored as it is, under a header that may lie.
type member struct {
	name        string
	content     []byte
	isEncrypted bool
	isDamaged   bool
}

func (s *site) zipped(members ...member) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		size := uint64(len(m.content))
		header := zip.FileHeader{Name: m.name, CRC32: crc32.ChecksumIEEE(m.content), CompressedSize64: size, UncompressedSize64: size}
		if m.isEncrypted {
			header.Flags = 1
		}
		if m.isDamaged {
			header.Method = zip.Deflate
		}
		w, err := archive.CreateRaw(&header)
		check(s.t, err)
		_, err = w.Write(m.content)
		check(s.t, err)
	}
	check(s.t, archive.Close())
	return out.Bytes()
}

func (s *site) tarred(name string, content []byte) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	check(s.t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	_, err := archive.Write(content)
	check(s.t, errors.Join(err, archive.Close()))
	return out.Bytes()
}

// writeEvidence makes an archive for shards of 64 KiB, in which much shows only to --deep.
func (s *site) writeEvidence(directory string) {
	image := append(bytes.Repeat([]byte("filler\n"), 300_000), logText(1, 100)...)
	tool := []byte("a harmless tool")
	s.write("deep.txt", fmt.Appendf(nil, "bad.example\n%x\n%x\n", sha256.Sum256(image), sha256.Sum256(tool)))
	s.write(directory+"/disk.img", image)
	s.write(directory+"/large.tar", s.tarred("disk.img", image))
	s.write(directory+"/picture.gif", slices.Concat([]byte("GIF89a"), image, s.zipped(member{name: "behind", content: tool})))
	s.write(directory+"/mail.eml", base64.StdEncoding.AppendEncode(nil, []byte("fetch it from http://bad.example/ today, please")))
	s.write(directory+"/nested.zip", s.zipped(
		member{name: "a.log", content: logText(2, 300)},
		member{name: "locked.txt", content: bytes.Repeat([]byte{0xff}, 50), isEncrypted: true},
		member{name: "broken.txt", content: bytes.Repeat([]byte{0xff}, 50), isDamaged: true},
		member{name: "inner.tgz", content: s.gzipped(s.tarred("app.jar", s.zipped(member{name: "bin/tool", content: tool})))},
	))
}

func testDeep(s *site, s3 *s3Server) {
	s.writeEvidence("triage")
	s3.upload("triage")
	deep := s.run(2, "pinspot scan --deep --json --ioc deep.txt triage")
	shallow := s.run(0, "pinspot scan --json --ioc deep.txt triage")
	for _, sign := range []string{`"member":"inner.tgz/app.jar/bin/tool"`, `"member":"behind"`, `"path":"triage/mail.eml"`, `"path":"triage/disk.img","start":0,`} {
		if !strings.Contains(deep.stdout, sign) || strings.Contains(shallow.stdout, sign) {
			s.t.Fatalf("%s is not for --deep alone:\n%s", sign, deep.stdout)
		}
	}
	for id, prefix := range map[string]string{"on-disk": "", "in-s3": inS3} {
		start := "pinspot-hunt start scan --ioc deep.txt --shard-size 64KiB " + prefix + "triage --id "
		s.run(0, start+id+" --deep")
		out := s.run(2, "pinspot-hunt results --wait "+id)
		sameLines(s.t, strings.ReplaceAll(out.stdout, inS3, ""), deep.stdout)
		out.says("triage/nested.zip/locked.txt: .*encrypted", "triage/nested.zip/broken.txt: ", "is incomplete; files that failed: 2$")
		if status := s.status(id); status.State != folder.Incomplete || status.Done.Records != int64(strings.Count(deep.stdout, "\n")) {
			s.t.Errorf("%+v", status)
		}

		s.run(0, start+id+"-shallow")
		out = s.run(0, "pinspot-hunt results --wait "+id+"-shallow")
		sameLines(s.t, strings.ReplaceAll(out.stdout, inS3, ""), shallow.stdout)
		sameLines(s.t, strings.NewReplacer(inS3, "", "pinspot-hunt: warning:", "pinspot:").Replace(out.stderr), shallow.stderr)
	}
}
