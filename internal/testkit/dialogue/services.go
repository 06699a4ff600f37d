package dialogue

func services() []Dialogue {
	return []Dialogue{FTP(), SMTP(), POP3(), IMAP(), MQTT(4), MQTT(5), RFB(), Telnet(), DHT()}
}

// FTP returns a control connection that fetches a file from port 4097 and sends one through port 4098.
func FTP() Dialogue {
	return Dialogue{Name: "ftp", Protocol: "ftp", Port: 21, Opening: 2, Turns: []string{
		"", "220 (toy server)\r\n",
		"USER alice\r\n", "331 Password, please.\r\n",
		"PASS opensesame\r\n", "230-Welcome.\r\n Be good.\r\n230 Logged in.\r\n",
		"PASV\r\n", "227 Entering Passive Mode (192,0,2,1,16,1).\r\n",
		"RETR notes.txt\r\n", "150 Here it comes.\r\n226 Transfer complete.\r\n",
		"PORT 10,0,0,1,16,2\r\n", "200 Noted.\r\n",
		"STOR report.txt\r\n", "150 Send it.\r\n226 Stored.\r\n",
	}}
}

// IMAP returns a client that logs in without TLS.
func IMAP() Dialogue {
	return Dialogue{Name: "imap", Protocol: "imap", Port: 143, Opening: 2, Turns: []string{
		"", "* OK toy server\r\n",
		"a1 CAPABILITY\r\n", "* CAPABILITY IMAP4rev1 STARTTLS\r\na1 OK done\r\n",
		"a2 LOGIN alice opensesame\r\n", "a2 OK welcome\r\n",
	}}
}

// RFB returns a handshake of version 3.8 with a password, and a request for the screen.
func RFB() Dialogue {
	const screen = "\x04\x00\x03\x00" + "\x20\x18\x00\x01\x00\xff\x00\xfe\x00\xfd\x10\x08\x00\x00\x00\x00"
	return Dialogue{Name: "rfb", Protocol: "rfb", Port: 5900, Opening: 10, Turns: []string{
		"", "RFB 003.008\n",
		"RFB 003.008\n", "\x02\x02\x10",
		"\x02", "sixteen byte ask",
		"sixteen byte say", "\x00\x00\x00\x00",
		"\x01", screen + "\x00\x00\x00\x0fAlice's desktop",
		"\x03\x00\x00\x00\x00\x00\x04\x00\x03\x00", "\x00\x00\x00\x00",
	}}
}

// Telnet returns a login and one command.
func Telnet() Dialogue {
	return Dialogue{Name: "telnet", Protocol: "telnet", Port: 23, Opening: 8, Turns: []string{
		"\xff\xfd\x03\xff\xfb\x18", "\xff\xfb\x03\xff\xfa\x18\x01\xff\xf0",
		"\xff\xfa\x18\x00xterm\xff\xf0", "Toy system\r\nlogin: ",
		"alice\r\n", "Password: ",
		"opensesame\r\n", "\r\n$ ",
		"uptime\r\n", "up 3 days\r\n",
	}}
}

// DHT returns three queries of BitTorrent's hash table, of which the last fails.
func DHT() Dialogue {
	const asker, other, torrent = "2:id20:aaaaaaaaaaaaaaaaaaaa", "2:id20:bbbbbbbbbbbbbbbbbbbb", "9:info_hash20:hhhhhhhhhhhhhhhhhhhh"
	const node, peer = "cccccccccccccccccccc\xc0\x00\x02\x07\x1a\xe1", "\xc0\x00\x02\x08\x1a\xe2"
	return Dialogue{Name: "bittorrent", Protocol: "bittorrent-dht", UDP: true, Port: 6881, Turns: []string{
		"d1:ad" + asker + "6:target20:tttttttttttttttttttte1:q9:find_node1:t2:k11:v4:TY011:y1:qe",
		"d1:rd" + other + "5:nodes26:" + node + "e1:t2:k11:y1:re",
		"d1:ad" + asker + torrent + "e1:q9:get_peers1:t2:k21:y1:qe",
		"d2:ip6:" + peer + "1:rd" + other + "5:token4:pass6:valuesl6:" + peer + "ee1:t2:k21:y1:re",
		"d1:ad" + asker + "12:implied_porti1e" + torrent + "4:porti6881e5:token3:olde1:q13:announce_peer1:t2:k31:y1:qe",
		"d1:eli203e9:Bad tokene1:t2:k31:y1:ee",
	}}
}
