package dialogue

// snmpBindings has one for the name of the system, 1.3.6.1.2.1.1.5.0.
func snmpBindings() string {
	return ASNSequence(ASNSequence(ASN(0x06, "\x2b\x06\x01\x02\x01\x01\x05\x00"), ASN(0x05)))
}

// SNMPPDU returns one of any type but the trap of version 1.
func SNMPPDU(kind byte, status int) string {
	return ASN(0xa0|kind, ASNInteger(77), ASNInteger(status), ASNInteger(0), snmpBindings())
}

// SNMPTrap returns that PDU, from 192.0.2.9 for the enterprise 1.3.6.1.4.1.32473.
func SNMPTrap(kind int) string {
	enterprise, agent := ASN(0x06, "\x2b\x06\x01\x04\x01\x81\xfd\x59"), ASN(0x40, "\xc0\x00\x02\x09")
	return ASN(0xa4, enterprise, agent, ASNInteger(kind), ASNInteger(0), ASN(0x43, "\x01"), snmpBindings())
}

// SNMPMessage returns one of version 1 or 2.
func SNMPMessage(version int, community, pdu string) string {
	return ASNSequence(ASNInteger(version-1), ASNString(community), pdu)
}

// SNMPv3Message returns one of version 3, whose model of security is 3 for users. Without a PDU, it is encrypted.
func SNMPv3Message(model int, user, pdu string) string {
	engine, none := ASNString("\x80\x00\x7e\xd9\x04toy"), ASNString("")
	flags, scoped := "\x04", ASNSequence(engine, none, pdu)
	if pdu == "" {
		flags, scoped = "\x07", ASNString("not really encrypted")
	}
	header := ASNSequence(ASNInteger(9), ASNInteger(1500), ASNString(flags), ASNInteger(model))
	security := ASNSequence(engine, ASNInteger(1), ASNInteger(2), ASNString(user), none, none)
	return ASNSequence(ASNInteger(3), header, ASNString(security), scoped)
}
