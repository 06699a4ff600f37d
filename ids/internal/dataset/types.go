package dataset

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/netip"
)

// A Type is what the values of a set are.
type Type uint8

// The types.
const (
	String Type = iota + 1
	MD5
	SHA256
	IPv4
	IP
)

var types = map[string]Type{"string": String, "md5": MD5, "sha256": SHA256, "ipv4": IPv4, "ip": IP, "ipv6": IP}

// form says in words how a value is written on a line.
func (t Type) form() string {
	return [...]string{String: "a string in base64", MD5: "an MD5 in hex", SHA256: "a SHA-256 in hex", IPv4: "an IPv4 address", IP: "an address"}[t]
}

const ipv4Size, ipv6Size = 4, 16

// key returns the bytes under which a set has a buffer, or nil if that cannot be of the type.
func (t Type) key(value []byte) []byte {
	const mappedPrefix = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff"
	switch size := len(value); {
	case t == IP && size == ipv6Size:
		return bytes.TrimPrefix(value, []byte(mappedPrefix))
	case t == String && size > 0, t == MD5 && size == md5.Size, t == SHA256 && size == sha256.Size, t >= IPv4 && size == ipv4Size:
		return value
	}
	return nil
}

// appendKey appends the key of a value as a line has it.
func (t Type) appendKey(dst, text []byte) (_ []byte, ok bool) {
	var err error
	start := len(dst)
	switch t {
	case String:
		dst, err = base64.StdEncoding.AppendDecode(dst, text)
	case MD5, SHA256:
		dst, err = hex.AppendDecode(dst, text)
	default:
		var address netip.Addr
		err = address.UnmarshalText(text)
		dst = append(dst, address.Unmap().AsSlice()...)
	}
	if err != nil || t.key(dst[start:]) == nil {
		return dst[:start], false
	}
	return dst, true
}

// appendText undoes appendKey.
func (t Type) appendText(dst, key []byte) []byte {
	switch t {
	case String:
		return base64.StdEncoding.AppendEncode(dst, key)
	case MD5, SHA256:
		return hex.AppendEncode(dst, key)
	}
	address, _ := netip.AddrFromSlice(key) // a key has one of the two sizes
	return address.AppendTo(dst)
}
