package handshake

import "fmt"

// A Version is one of SSL or TLS, as a hello has it.
type Version uint16

// The versions.
const (
	SSL2  Version = 0x0002
	SSL3  Version = 0x0300
	TLS10 Version = 0x0301
	TLS11 Version = 0x0302
	TLS12 Version = 0x0303
	TLS13 Version = 0x0304

	// The drafts of TLS 1.3 have their number in the low byte. Facebook had a series of its own.
	FirstDraft         Version = 0x7f01
	LastDraft          Version = 0x7f1c
	FirstFacebookDraft Version = 0xfb14
	LastFacebookDraft  Version = 0xfb1a
)

func (v Version) isDraft() bool { return v >= FirstDraft && v <= LastDraft }

func (v Version) isFacebookDraft() bool { return v >= FirstFacebookDraft && v <= LastFacebookDraft }

// IsModern reports whether v is TLS 1.3 or a draft of it, which encrypt all that follows the hellos.
func (v Version) IsModern() bool { return v == TLS13 || v.isDraft() || v.isFacebookDraft() }

// IsKnown reports whether v is SSL 3 or a TLS.
func (v Version) IsKnown() bool { return v >= SSL3 && v <= TLS12 || v.IsModern() }

var versionNames = map[Version]string{
	0: "UNDETERMINED", SSL2: "SSLv2", SSL3: "SSLv3", TLS10: "TLSv1", TLS11: "TLS 1.1", TLS12: "TLS 1.2", TLS13: "TLS 1.3",
}

// String returns the version's name in the log.
func (v Version) String() string {
	const firstNamedDraft = 16
	if name, ok := versionNames[v]; ok {
		return name
	}
	switch draft := uint8(v); {
	case v.isDraft() && draft < firstNamedDraft:
		return "TLS 1.3 draft-<16"
	case v.isDraft():
		return fmt.Sprintf("TLS 1.3 draft-%d", draft)
	case v.isFacebookDraft():
		return fmt.Sprintf("TLS 1.3 draft-%d-fb", draft)
	}
	return fmt.Sprintf("0x%04x", uint16(v))
}
