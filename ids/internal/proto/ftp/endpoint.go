package ftp

import (
	"bytes"
	"net/netip"
	"strconv"
)

// An endpoint is where a data connection is to go. Its port is 0 if none was named.
type endpoint struct {
	host netip.Addr // may be left out
	port uint16
}

// plainEndpoint finds the first "h1,h2,h3,h4,p1,p2" amid any other text. Like servers, it allows blanks in it,
// and takes the low byte of each number.
func plainEndpoint(text []byte) endpoint {
	var numbers [6]byte
	at := 0
	hasDigit := false
	for _, b := range text {
		switch {
		case b >= '0' && b <= '9':
			numbers[at] = numbers[at]*10 + (b - '0')
			hasDigit = true
		case at == len(numbers)-1 && hasDigit:
			return endpointOf(numbers)
		case b == ',' && hasDigit:
			at++
			hasDigit = false
		case b != ' ' || at == 0:
			numbers, at, hasDigit = [6]byte{}, 0, false
		}
	}
	if at == len(numbers)-1 && hasDigit {
		return endpointOf(numbers)
	}
	return endpoint{}
}

func endpointOf(numbers [6]byte) endpoint {
	return endpoint{netip.AddrFrom4([4]byte(numbers[:4])), uint16(numbers[4])<<8 | uint16(numbers[5])}
}

// extendedEndpoint reads "|family|host|port|". The first byte says what stands for the bar.
func extendedEndpoint(text []byte) endpoint {
	text = bytes.TrimLeft(text, blanks)
	if len(text) == 0 {
		return endpoint{}
	}
	bar := text[:1]
	_, rest, _ := bytes.Cut(text[1:], bar)
	hostText, rest, _ := bytes.Cut(rest, bar)
	portText, _, _ := bytes.Cut(rest, bar)
	port, err := strconv.ParseUint(string(bytes.TrimSpace(portText)), 10, 16)
	if err != nil {
		return endpoint{}
	}
	host, _ := netip.ParseAddr(string(hostText)) // a server names none
	return endpoint{host, uint16(port)}
}

// offeredEndpoint reads the text of a reply to EPSV, which has it in parentheses.
func offeredEndpoint(text []byte) endpoint {
	return extendedEndpoint(text[bytes.LastIndexByte(text, '(')+1:])
}
