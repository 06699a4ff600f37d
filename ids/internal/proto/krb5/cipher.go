package krb5

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A cipher is a type of encryption.
type cipher int32

// cipherNames has IANA's, and below zero Microsoft's.
var cipherNames = map[cipher]string{
	1: "des-cbc-crc", 2: "des-cbc-md4", 3: "des-cbc-md5", 5: "des3-cbc-md5", 7: "des3-cbc-sha1",
	9: "dsaWithSHA1-CmsOID", 10: "md5WithRSAEncryption-CmsOID", 11: "sha1WithRSAEncryption-CmsOID", 12: "rc2CBC-EnvOID",
	13: "rsaEncryption-EnvOID", 14: "rsaES-OAEP-ENV-OID", 15: "des-ede3-cbc-Env-OID", 16: "des3-cbc-sha1-kd",
	17: "aes128-cts-hmac-sha1-96", 18: "aes256-cts-hmac-sha1-96", 19: "aes128-cts-hmac-sha256-128", 20: "aes256-cts-hmac-sha384-192",
	23: "rc4-hmac", 24: "rc4-hmac-exp", 25: "camellia128-cts-cmac", 26: "camellia256-cts-cmac", 65: "subkey-keymaterial",

	-128: "rc4-md4", -129: "rc4-plain2", -130: "rc4-lm", -131: "rc4-sha", -132: "des-plain", -133: "rc4-hmac-OLD",
	-134: "rc4-plain-OLD", -135: "rc4-hmac-OLD-exp", -136: "rc4-plain-OLD-exp", -140: "rc4-plain", -141: "rc4-plain-exp",
}

// strongCiphers are those of AES and Camellia.
var strongCiphers = []cipher{17, 18, 19, 20, 25, 26}

func (c cipher) isWeak() bool { return !slices.Contains(strongCiphers, c) }

func (c cipher) asNumber() uint64 { return uint64(uint32(c)) }

func (c cipher) String() string {
	if name, ok := cipherNames[c]; ok {
		return name
	}
	return fmt.Sprintf("EncryptionType(%d)", int32(c))
}

// parseTicketCiphers takes "weak", "!weak", or a list of names and numbers.
func parseTicketCiphers(r app.Rule, value string) error {
	words := strings.Fields(strings.ReplaceAll(value, ",", " "))
	switch strings.Join(words, "") {
	case "":
		return errors.New("it needs weak, !weak or types of encryption")
	case "weak":
		return r.OneOf(ticketCipherNumber, asRanges(strongCiphers), true)
	case "!weak":
		return r.OneOf(ticketCipherNumber, asRanges(strongCiphers), false)
	}
	var listed []cipher
	for _, word := range words {
		c, err := parseCipher(word)
		if err != nil {
			return err
		}
		listed = append(listed, c)
	}
	return r.OneOf(ticketCipherNumber, asRanges(listed), false)
}

func parseCipher(word string) (cipher, error) {
	for c, name := range cipherNames {
		if strings.EqualFold(name, word) {
			return c, nil
		}
	}
	number, err := strconv.ParseInt(word, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%q is neither a number nor a type of encryption, such as rc4-hmac", word)
	}
	return cipher(number), nil
}

func asRanges(ciphers []cipher) (ranges []app.Range) {
	for _, c := range ciphers {
		ranges = append(ranges, app.Range{Low: c.asNumber(), High: c.asNumber()})
	}
	return ranges
}
