package mimeparts

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

func TestParameter(t *testing.T) {
	for header, want := range map[string][]string{
		`a; name="x y"`:                             {"x y"},
		`a; NAME = my invoice (1).exe ; other`:      {"my invoice (1).exe"},
		`a; broken; =; name=----=_x`:                {"----=_x"},
		`a name="no semicolon`:                      {"no semicolon"},
		`a; name=one; name=two`:                     {"one", "two"},
		`a; other="; name=hidden"; filename=longer`: nil,
		`a; name="C:\dir\a \"b\""`:                  {`C:\dir\a "b"`},
		`a; name=plain; name*=utf-8''%41b`:          {"Ab", "plain"},
		`a; name*1=".exe"; name*0*=''a%20`:          {"a .exe"},
		`a; name="=?koi8-r?B?YS5leGU=?="`:           {"a.exe", "=?koi8-r?B?YS5leGU=?="},
	} {
		if got := Parameter(header, "name"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

var testEvents = &Events{new(app.Event), new(app.Event), new(app.Event), new(app.Event)}

// split returns the names and the contents that rules see.
func split(splitter app.Splitter, container string) (seen []string, hits *limit.Hits) {
	s := &app.Session{Shared: app.NewShared(), Protocol: app.Failed}
	tx := s.Begin()
	var f app.File
	s.OpenFile(&f, tx, app.ToServer, app.FileInfo{Split: splitter})
	f.Write(s, []byte(container))
	f.Close(s)
	for _, field := range tx.Fields {
		if field.Buffer == app.FileName || field.Buffer == app.FileData {
			seen = append(seen, string(field.Data))
		}
	}
	return seen, s.Hits
}

const (
	named     = "Content-Disposition: attachment; filename=a\n"
	inBase64  = named + "Content-Transfer-Encoding: base64\n\n"
	multipart = "Content-Type: multipart/mixed; boundary=b\n\n"
)

func TestMessages(t *testing.T) {
	for message, want := range map[string][]string{
		"Subject: no file\n\ntext":                                         nil,
		"Content-Type: application/zip\n\nPK":                              {"PK"},
		named + "\none\r\n\r\n":                                            {"a", "one\r\n"},
		inBase64 + "b25l\n IHR3\r\nbw":                                     {"a", "one two"},
		inBase64 + "b24=ZQ==":                                              {"a", "one", "a", "on\x19", "a", "b24=ZQ=="},
		named + "Content-Transfer-Encoding: quoted-printable\n\n=4fn= \ne": {"a", "One"},
		"Content-Type: (a) multipart / mixed; boundary=b (c)\n\n--b\nContent-Type: image/gif\n\nGIF": {"GIF"},
		named + "Content-Transfer-Encoding: x-uuencode\n\nbegin 644 a\n$=&5X=   \n`\nend":            {"a", "text", "a", "begin 644 a\n$=&5X=   \n`\nend"},
		named + "no header\n\nbody": {"a", "body", "a", "no header\n\nbody"},
		multipart + "--b\n" + named + "\none\n--bb\n--b--\n--b \n" + named + "\ntwo": {"a", "one\n--bb", "a", "two"},
		multipart + "--other\n" + named + "\none\n--other--":                         {"a", "one"},
		"Content-Type: message/rfc822; name=m\n\n" + named + "\none":                 {"m", named + "\none", "a", "one"},
		"Content-Type: multipart/digest; boundary=b\n\n--b\n\n" + named + "\none":    {"a", "one"},
	} {
		if got, _ := split(Message(testEvents), message); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestTheFirstNameIsSuricatas(t *testing.T) {
	for header, want := range map[string][]string{
		"Content-Type: a/b; name=typed\n" + named:        {"typed", "a", "x"},
		named + "Content-Type: a/b; name=typed\n":        {"a", "typed", "x"},
		"Content-Type: a/b; name=\"=?utf-8?B?Yg==?=\"\n": {"=?utf-8?B?Yg==?=", "b", "x"},
	} {
		if got, _ := split(Message(testEvents), header+"\nx"); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}

func TestOnlyOneReadingOfAFileIsSummarised(t *testing.T) {
	s := &app.Session{Shared: app.NewShared(), Protocol: app.Failed}
	s.Files.Summaries = true
	tx := s.Begin()
	var f app.File
	s.OpenFile(&f, tx, app.ToServer, app.FileInfo{Split: Message(testEvents)})
	f.Write(s, []byte(inBase64+"b24=ZQ=="))
	f.Close(s)
	if files := tx.Files[app.ToServer]; len(files) != 1 || files[0].Size != int64(len("one")) {
		t.Errorf("got %+v", files)
	}
}

func TestNestingIsBounded(t *testing.T) {
	for depth, files := range map[int]int{limit.MaxLayers: 1, limit.MaxLayers + 1: 0} {
		got, hits := split(Message(testEvents), strings.Repeat("Content-Type: message/rfc822\n\n", depth)+named+"\nx")
		if len(got) != 2*files || hits[limit.Layers] != uint64(1-files) {
			t.Errorf("%d deep: %q, with %v", depth, got, hits)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`multipart/form-data; boundary*0="b"`, multipart+"--b\n"+inBase64+"YQ==\n--b--\n")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		for _, splitter := range []app.Splitter{Message(testEvents), Form(contentType, testEvents)} {
			seen, _ := split(splitter, body)
			if slices.ContainsFunc(seen, func(s string) bool { return len(s) > 3*len(body) }) { // a name may grow into UTF-8
				t.Errorf("%q came of %q", seen, body)
			}
		}
	})
}
