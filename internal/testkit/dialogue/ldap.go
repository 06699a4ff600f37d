package dialogue

// LDAPMessage returns one whose operation has a tag, and these elements.
func LDAPMessage(id int, operation byte, elements ...string) string {
	const unbind, remove, abandon = 2, 10, 16
	tag := 0x60 | operation
	if operation == unbind || operation == remove || operation == abandon { // which are no sequences
		tag = 0x40 | operation
	}
	return ASNSequence(ASNInteger(id), ASN(tag, elements...))
}

// LDAPResult returns the last response to a request.
func LDAPResult(id int, operation byte, code int, matched, diagnostic string, more ...string) string {
	return LDAPMessage(id, operation, append([]string{ASN(0x0a, asnDigits(code)), ASNString(matched), ASNString(diagnostic)}, more...)...)
}

// LDAPBind returns a simple one.
func LDAPBind(id int, name, password string) string {
	return LDAPMessage(id, 0, ASNInteger(3), ASNString(name), ASN(0x80, password))
}

// LDAPSASLBind returns one with a token.
func LDAPSASLBind(id int, mechanism string) string {
	return LDAPMessage(id, 0, ASNInteger(3), ASNString(""), ASN(0xa3, ASNString(mechanism), ASNString("token")))
}

// LDAPSearch returns one for the people under a name.
func LDAPSearch(id int, base string, attributes ...string) string {
	var list []string
	for _, attribute := range attributes {
		list = append(list, ASNString(attribute))
	}
	options := ASN(0x0a, "\x02") + ASN(0x0a, "\x00") + ASNInteger(100) + ASNInteger(30) + ASN(0x01, "\x00")
	return LDAPMessage(id, 3, ASNString(base), options, ASN(0xa3, ASNString("objectClass"), ASNString("person")), ASNSequence(list...))
}

// LDAPAttribute returns one with a value.
func LDAPAttribute(name, value string) string {
	return ASNSequence(ASNString(name), ASN(0x31, ASNString(value)))
}

// LDAPEntry returns one that a search has found.
func LDAPEntry(id int, name string, attributes ...string) string {
	return LDAPMessage(id, 4, ASNString(name), ASNSequence(attributes...))
}

// LDAPStartTLS returns the request, and a response with a result.
func LDAPStartTLS(code int) (request, response string) {
	return LDAPMessage(1, 23, ASN(0x80, "1.3.6.1.4.1.1466.20037")), LDAPResult(1, 24, code, "", "")
}

// LDAPSession returns the turns of one with every operation.
func LDAPSession() []string {
	const alice, bob = "cn=alice,dc=example", "cn=bob,dc=example"
	found := LDAPEntry(2, alice, LDAPAttribute("mail", "alice@a.example"), LDAPAttribute("uid", "alice")) + LDAPEntry(2, bob) +
		LDAPMessage(2, 19, ASNString("ldap://b.example/")) + LDAPResult(2, 5, 4, "", "there are more")
	return []string{
		LDAPBind(1, "cn=admin,dc=example", "secret"), LDAPResult(1, 1, 0, "", ""),
		LDAPSearch(2, "dc=example", "mail", "uid"), found,
		LDAPMessage(3, 6, ASNString(alice), ASNSequence(ASNSequence(ASN(0x0a, "\x02"), LDAPAttribute("title", "Chief")))),
		LDAPResult(3, 7, 50, "", "not allowed"),
		LDAPMessage(4, 8, ASNString("cn=carol,dc=example"), ASNSequence(LDAPAttribute("sn", "Carol"))), LDAPResult(4, 9, 68, "", ""),
		LDAPMessage(5, 10, "cn=dave,ou=old,dc=example"), LDAPResult(5, 11, 32, "ou=old,dc=example", ""),
		LDAPMessage(6, 12, ASNString(bob), ASNString("cn=robert"), ASN(0x01, "\xff"), ASN(0x80, "ou=new,dc=example")),
		LDAPResult(6, 13, 0, "", ""),
		LDAPMessage(7, 14, ASNString(alice), ASNSequence(ASNString("roomNumber"), ASNString("12"))), LDAPResult(7, 15, 6, "", ""),
		LDAPMessage(8, 23, ASN(0x80, "1.3.6.1.4.1.4203.1.11.3")),
		LDAPMessage(8, 25, ASN(0x80, "1.2.3"), ASN(0x81, "wait")) + LDAPResult(8, 24, 0, "", "", ASN(0x8b, "dn:cn=admin")),
		LDAPMessage(9, 16, asnDigits(2)), "",
		LDAPMessage(10, 2), "",
	}
}
