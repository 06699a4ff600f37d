package dialogue

// Mail has a link in its text, and the attachment notes.txt, which says "first mark".
const Mail = "Received: from relay.example\r\n by mx.example\r\n" +
	"Received: from laptop.example\r\n" +
	"From: Alice <alice@a.example>\r\n" +
	"To: \"Bob, B.\" <bob@b.example>, carol@b.example\r\n" +
	"Cc: dave@b.example\r\n" +
	"Subject: The notes\r\n" +
	"Date: Sat, 1 Mar 2025 12:00:00 +0000\r\n" +
	"Message-ID: <1@a.example>\r\n" +
	"X-Mailer: toy 1.0\r\n" +
	"Content-Type: multipart/mixed; boundary=part\r\n\r\n" +
	"--part\r\nContent-Type: text/html\r\n\r\n" +
	"<a href=\"http://a.example/notes\">Here</a>, or <a href=\"http://b.example/\">there</a>.\r\n" +
	"--part\r\nContent-Disposition: attachment; filename=\"notes.txt\"\r\nContent-Transfer-Encoding: base64\r\n\r\n" +
	"Zmlyc3QgbWFyaw==\r\n" +
	"--part--\r\n"

// SMTP returns a client that sends the Mail with its envelope in one flight, and then gives up on another.
func SMTP() Dialogue {
	return Dialogue{Name: "smtp", Protocol: "smtp", Port: 25, Opening: 4, Turns: []string{
		"", "220 mx.example ESMTP\r\n",
		"EHLO laptop.example\r\n", "250-mx.example\r\n250-PIPELINING\r\n250 CHUNKING\r\n",
		"MAIL FROM:<alice@a.example> SIZE=700\r\nRCPT TO:<bob@b.example>\r\nRCPT TO:<carol@b.example>\r\nDATA\r\n",
		"250 ok\r\n250 ok\r\n250 ok\r\n354 go on\r\n",
		Mail + ".\r\n", "250 queued\r\n",
		"MAIL FROM:<>\r\n", "250 ok\r\n",
		"RSET\r\n", "250 ok\r\n",
	}}
}

// POP3 returns a client that logs in by SASL and fetches the Mail.
func POP3() Dialogue {
	return Dialogue{Name: "pop3", Protocol: "pop3", Port: 110, Opening: 8, Turns: []string{
		"", "+OK toy server\r\n",
		"CAPA\r\n", "+OK these\r\nSASL PLAIN\r\nUIDL\r\n.\r\n",
		"AUTH PLAIN\r\n", "+ \r\n",
		"AGFsaWNlAG9wZW5zZXNhbWU=\r\n", "+OK welcome\r\n",
		"LIST\r\n", "+OK 1 message\r\n1 700\r\n.\r\n",
		"RETR 1\r\n", "+OK here it is\r\n" + Mail + ".\r\n",
		"DELE 2\r\n", "-ERR no such message\r\n",
	}}
}
