package smtp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

var greeting = server("220 hello\r\n")

func TestRecords(t *testing.T) {
	conversation := turns{}
	for i, turn := range dialogue.SMTP().Turns {
		conversation = append(conversation, turns{client(turn), server(turn)}[i%2])
	}
	player.Check(t, conversation,
		`0 record: {"helo":"laptop.example","mail_from":"\u003calice@a.example\u003e","rcpt_to":["\u003cbob@b.example\u003e","\u003ccarol@b.example\u003e"]}`,
		`0 email: {"from":"Alice \u003calice@a.example\u003e","to":["\"Bob, B.\" \u003cbob@b.example\u003e","carol@b.example"],"cc":["dave@b.example"],`+
			`"status":"PARSE_DONE","attachment":["notes.txt"],"url":["b.example/","a.example/notes"]}`,
		`1 record: {"helo":"laptop.example","mail_from":"\u003c\u003e"}`, "1 email: null", "!app-layer-event")
}

func TestResetNeedNotWait(t *testing.T) {
	player.Check(t, turns{greeting, client("MAIL FROM:<a>\r\nRSET\r\nmail from : <b> SIZE=1\r\nQUIT\r\n")},
		"0> smtp.mail_from: <a>", "1> smtp.mail_from: <b>", "!2 record", "!app-layer-event")
}

func TestMailAfterChunks(t *testing.T) {
	player.Check(t, turns{greeting, client("BDAT 5\r\nSubjeBDAT 9\r\nct: one\r\nBDAT 0 LAST\r\nBDAT 12 last\r\nSubject: two")},
		"0> email.subject: one", "1> email.subject: two")
}

func TestLostChunkEndsItsMail(t *testing.T) {
	player.Check(t, turns{greeting, client("BDAT 20 LAST\r\nSubject: a\r\n").ThenLoses(8), client("MAIL FROM:<b>\r\n")}, "0> email.subject: a", "1> smtp.mail_from: <b>")
}

func TestAStrayRefusalHidesNoMail(t *testing.T) {
	player.Check(t, turns{greeting, client("DATA\r\n"), server("500 for something else\r\n354 go\r\n"), client("Subject: a\r\n\r\n.\r\n")}, "0> email.subject: a")
}

func TestEachReadingOfAField(t *testing.T) {
	player.Check(t, send("SUBJECT : pay\r\n now\r\nSubject: =?utf-8?B?aW52b2ljZQ==?=\r\nContent-Type: message/rfc822\r\n\r\nSubject: inner\r\n\r\n"),
		"0> email.subject: paynow", "0> email.subject: pay now", "0> email.subject: invoice", "!email.subject: inner")
}

func TestLinks(t *testing.T) {
	text := func(encoding, body string) string {
		return "--b\r\nContent-Transfer-Encoding: " + encoding + "\r\n\r\n" + body + "\r\n"
	}
	player.Check(t, send(mail(
		text("7bit", "See HTTP://a.example/1\r\n<https://b.example/?to=http://c.example> gopher://d.example http:// "),
		text("quoted-printable", "http://e.exa=\r\nmple/?q=3D1 100% =sloppy"),
		text("base64", "aHR0cDovL2YuZXhhbXBsZQ=="),
		attachment("page", "7bit", "'ftp://g.example'"),
	)), "0> email.link: HTTP://a.example/1", "0> email.url: a.example/1", "0> email.url: b.example/?to=http://c.example",
		"0> email.url: e.example/?q=1", "0> email.url: f.example", "0> email.url: g.example", "!url: d.example", "!app-layer-event")
}

func TestEventsOfAConversation(t *testing.T) {
	recipients := func(count, size int) turns {
		return turns{greeting, client(strings.Repeat("RCPT TO:"+strings.Repeat("a", size)+"\n", count))}
	}
	for event, conversation := range map[string]turns{
		"no_server_welcome_message":          {client("EHLO a\r\n")},
		"invalid_reply":                      {greeting, client("NOOP\r\n"), server("ok\r\n")},
		"invalid_pipelined_sequence":         {greeting, client("STARTTLS\r\nNOOP\r\n")},
		"failed_protocol_change":             {greeting, client("STARTTLS\r\nSTARTTLS\r\n"), server("220 go\r\n")},
		"unparsable_content":                 {greeting, client("DATA\r\n"), server("451 later\r\n"), client("DATA\r\n")},
		"duplicate_fields":                   {greeting, client("MAIL FROM:<a>\r\nMAIL FROM:<b>\r\n")},
		"invalid_bdat":                       {greeting, client("BDAT -1\r\n")},
		"abnormal_end_of_data":               send("a\n.\n"),
		"truncated_line":                     {greeting, client(strings.Repeat("a", 4095) + "\n")},
		"max_command_line_len_exceeded":      {greeting, client(strings.Repeat("a", 200_000))},
		"max_reply_line_len_exceeded":        {server("220 " + strings.Repeat("a", 200_000))},
		"too_many_recipients":                recipients(1001, 1),
		"max_rcpt_size_exceeded":             recipients(500, 100),
		"unable_to_match_reply_with_request": {greeting, client(strings.Repeat("\n", 17_000))},
	} {
		if result := player.Play(t, conversation); !result.Has("app-layer-event: " + event) {
			t.Errorf("no %s in %.1000s", event, result)
		}
	}
}

// Each mail is at a limit when its size is as given, and past it with one more.
func TestEventsOfAMail(t *testing.T) {
	filled := func(format, unit string) func(int) string {
		return func(size int) string { return fmt.Sprintf(format, strings.Repeat(unit, size)) }
	}
	for event, c := range map[string]struct {
		size int
		mail func(int) string
	}{
		"mime_long_line":              {998, filled("\r\n%s\r\n", "a")},
		"mime_long_enc_line":          {76, filled("Content-Transfer-Encoding: base64\r\n\r\n%s\r\n", "a")},
		"mime_long_header_name":       {75, filled("%s: a\r\n\r\n", "a")},
		"mime_long_header_value":      {2000, filled("A: %s\r\n\r\n", "a")},
		"mime_truncated_header_value": {2000, filled("Content-Type: %s\r\n\r\n", "a")},
		"mime_long_boundary":          {254, filled("Content-Type: multipart/mixed; boundary=%s\r\n\r\n", "a")},
		"mime_long_filename":          {255, filled("Content-Type: a/b; name=%s\r\n\r\n", "a")},
		"mime_max_headers":            {100, filled("%s\r\n", "A: b\r\n")},
		"mime_max_urls":               {1000, filled("\r\n%s", "http://a\r\n")},
		"mime_max_attachments":        {100, filled(mail("%s"), attachment("a", "7bit", "b"))},
		"mime_max_boundaries":         {16, filled("%s\r\n", "Content-Type: message/rfc822\r\n\r\n")},
	} {
		for _, size := range []int{c.size, c.size + 1} {
			if raised := player.Play(t, send(c.mail(size))).Has("app-layer-event: " + event); raised != (size > c.size) {
				t.Errorf("%s is raised: %t, at a size of %d", event, raised, size)
			}
		}
	}
}
