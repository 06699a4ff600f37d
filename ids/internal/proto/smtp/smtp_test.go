package smtp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/smtp"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var player = prototest.Stream(smtp.Protocol)

func attachment(name, encoding, body string) string {
	return "--b\r\nContent-Disposition: attachment; filename=" + name + "\r\nContent-Transfer-Encoding: " + encoding + "\r\n\r\n" + body + "\r\n"
}

func mail(parts ...string) string {
	return "Content-Type: multipart/mixed; boundary=b\r\n\r\n" + strings.Join(parts, "") + "--b--\r\n"
}

func send(message string) turns {
	return turns{server("220 hello\r\n"), client("DATA\r\n"), server("354 go\r\n"), client(message + ".\r\n")}
}

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 25, map[string]string{"220 mail": "smtp", "220": "smtp", "220 (vsFTPd)": "ftp"})
	prototest.Probes(t, proto.Table.ProbeStream, 587, map[string]string{"ehlo a": "smtp", "HELO a": "smtp", "220 mail here\r\n": "failed"})
}

func TestAttachments(t *testing.T) {
	message := mail("--b\r\n\r\ntext\r\n", attachment("a", "BASE64", "b25l"), attachment("b", "quoted-printable", "t=77o"), attachment("c", "7bit", "..dot"))
	player.Check(t, send(message),
		"0> file.name: a", "0> file.data: one", "0> file.name: b", "0> file.data: two", "0> file.data: .dot", "!file.data: text",
		"0> whole : text", "0> whole a: one", "0> whole b: two")
}

func TestForwardedMessage(t *testing.T) {
	player.Check(t, send("Content-Type: message/rfc822\r\n\r\n"+mail(attachment("a", "base64", "b25l"))), "0> file.data: one")
}

func TestAttachmentAfterALongOne(t *testing.T) {
	long := strings.Repeat(strings.Repeat("x", 98)+"\r\n", 2000)
	result := player.Play(t, send(mail(attachment("a", "7bit", long), attachment("b", "7bit", "last"))))
	if !result.Has("0> file.data: last") || !result.Has("0> whole b: last") || !result.Has("hit body_size") {
		t.Errorf("got %s", result)
	}
}

func TestChunks(t *testing.T) {
	message := mail(attachment("a", "base64", "b25l"))
	player.Check(t, turns{client("BDAT 9\r\n" + message[:9]), client(fmt.Sprintf("BDAT %d LAST\r\n%s", len(message)-9, message[9:]))}, "0> whole a: one")
}

func TestHole(t *testing.T) {
	before, after, _ := strings.Cut(mail(attachment("a", "7bit", "one\r\nlost\r\ntwo")), "lost\r\n")
	player.Check(t, turns{client("DATA\r\n" + before).ThenLoses(6), client(after + ".\r\n")}, "0> file.data: one\r\ntwo", "0> incomplete a: one\r\ntwo")
}

func TestRefusedData(t *testing.T) {
	player.Check(t, append(turns{client("DATA\r\n"), server("554 no\r\n"), client("RSET\r\n")}, send(mail(attachment("a", "7bit", "one")))...), "1> file.data: one")
}

func TestWhatWasRefusedHidesNoMail(t *testing.T) {
	message := mail(attachment("a", "7bit", "one"))
	player.Check(t, append(turns{client("DATA\r\n\r\n"), server("554 no\r\n")}, send(message)...), "0> file.data: one")
	player.Check(t, turns{client("BDAT 2\r\n\r\n"), server("554 no\r\n"), client(fmt.Sprintf("BDAT %d LAST\r\n%s", len(message), message))}, "0> file.data: one")
}

func TestStartTLS(t *testing.T) {
	player.Check(t, turns{client("STARTTLS\r\n"), server("220 go\r\n")}, "{Encrypted:false Switching:true Stopped:false}")
	player.Check(t, turns{client("STARTTLS\r\n"), server("454 no\r\n")}, "!Switching")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"EHLO a\r\nDATA\r\n" + mail(attachment("a", "base64", "b25l")) + ".\r\n", "250 ok\r\n", "BDAT 1 LAST\r\nxSTARTTLS\r\n", "220 go\r\n"})
}
