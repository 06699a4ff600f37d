package dialogue

import "strings"

// The types of message.
const (
	KerberosAS  = 10
	KerberosTGS = 12
)

const kerberosRealm = "A.EXAMPLE"

func kerberosField(number byte, value string) string { return ASN(0xa0|number, value) }

func kerberosText(text string) string { return ASN(0x1b, text) }

func kerberosTime() string { return ASN(0x18, "20250301120000Z") }

func kerberosName(name string) string {
	var components []string
	for component := range strings.SplitSeq(name, "/") {
		components = append(components, kerberosText(component))
	}
	return ASNSequence(kerberosField(0, ASNInteger(1)), kerberosField(1, ASNSequence(components...)))
}

func kerberosSecret(cipher int) string {
	return ASNSequence(kerberosField(0, ASNInteger(cipher)), kerberosField(2, ASNString("not really encrypted")))
}

// kerberosMessage numbers the version and the type from first on.
func kerberosMessage(kind int, first byte, fields ...string) string {
	head := kerberosField(first, ASNInteger(5)) + kerberosField(first+1, ASNInteger(kind))
	return ASN(0x60|byte(kind), ASNSequence(head, strings.Join(fields, "")))
}

// KerberosRequest returns one for a ticket. A slash parts the components of a name.
func KerberosRequest(kind int, client, service string) string {
	body := ASNSequence(
		kerberosField(0, ASN(0x03, "\x00\x40\x00\x00\x00")), kerberosField(1, kerberosName(client)),
		kerberosField(2, kerberosText(kerberosRealm)), kerberosField(3, kerberosName(service)), kerberosField(5, kerberosTime()),
		kerberosField(7, ASNInteger(12345)), kerberosField(8, ASNSequence(ASNInteger(18), ASNInteger(23))))
	return kerberosMessage(kind, 1, kerberosField(4, body))
}

// KerberosReply returns that to a kind of request.
func KerberosReply(kind int, client, service string, cipher, ticketCipher int) string {
	realm := kerberosText(kerberosRealm)
	ticket := ASN(0x61, ASNSequence(
		kerberosField(0, ASNInteger(5)), kerberosField(1, realm), kerberosField(2, kerberosName(service)),
		kerberosField(3, kerberosSecret(ticketCipher))))
	return kerberosMessage(kind+1, 0,
		kerberosField(3, realm), kerberosField(4, kerberosName(client)), kerberosField(5, ticket), kerberosField(6, kerberosSecret(cipher)))
}

// KerberosError returns a refusal.
func KerberosError(code int, service string) string {
	return kerberosMessage(30, 0,
		kerberosField(4, kerberosTime()), kerberosField(5, ASNInteger(0)), kerberosField(6, ASNInteger(code)),
		kerberosField(9, kerberosText(kerberosRealm)), kerberosField(10, kerberosName(service)))
}

// KerberosLogin returns the turns of one that is first told to authenticate, and ends with a ticket in RC4.
func KerberosLogin() []string {
	const kdc, web = "krbtgt/" + kerberosRealm, "HTTP/www.a.example"
	return []string{
		KerberosRequest(KerberosAS, "alice", kdc), KerberosError(25, kdc),
		KerberosRequest(KerberosAS, "alice", kdc), KerberosReply(KerberosAS, "alice", kdc, 18, 18),
		KerberosRequest(KerberosTGS, "alice", web), KerberosReply(KerberosTGS, "alice", web, 18, 23),
	}
}
