package main

func servicesSeeds() []target {
	return []target{
		{"smtp", mails()},
		{"ftp", []script{
			talk(21, repeat(50, "PASV\n"), repeat(50, "227 (1,2,3,4,5,6)\n"), repeat(50, "RETR ####\n"), text("150 a\n")).
				opensWith(text("USER a\r\n"), text("331 a\r\n")),
		}},
		{"sip", calls()},
	}
}

func mails() []script {
	mail := func(parts ...piece) script {
		return talk(25, text("DATA\r\n"), text("354 a\r\n"), join(append(parts, text("\r\n.\r\n"))...), text("250 a\r\n")).
			opensWith(text("EHLO a\r\n"), text("250 a\r\n"))
	}
	return []script{
		mail(text(multipart+"\n"), repeat(1000, attachment+"\na\n")),
		mail(repeat(16, "Content-Type: message/rfc822; name=a\nno header\n\n"), repeat(5000, "text")),
		mail(text(multipart+"\n"+attachment+"Content-Transfer-Encoding: base64 quoted\n\n"), repeat(10_000, "YQ==")),
		mail(repeat(2000, "\r\n.\r\nDATA\r\na")),
		mail(repeat(5000, "\n.\n")),
	}
}

func calls() []script {
	const invite = "INVITE sip:a SIP/2.0\r\n"
	sdp := join(text(invite+"Content-Type: application/sdp\r\n"), wrap("length", text("v=0\n"), repeat(1000, "a=\n")))
	return []script{
		talk(5060, join(text(invite), repeat(1000, "v:a\n"), text("\r\n"))).overUDP(),
		talk(5060, sdp).overUDP(),
		talk(5060, repeat(500, invite+"\n"), repeat(500, "SIP/2.0 200 a\n\n")),
	}
}
