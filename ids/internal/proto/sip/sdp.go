package sip

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// The buffers of a session's lines.
var (
	originBuffer        = listed("sdp.origin")
	sessionNameBuffer   = listed("sdp.session_name")
	sessionInfoBuffer   = listed("sdp.session_info")
	sessionURIBuffer    = listed("sdp.uri")
	emailBuffer         = listed("sdp.email")
	phoneBuffer         = listed("sdp.phone_number")
	connectionBuffer    = listed("sdp.connection_data")
	bandwidthBuffer     = listed("sdp.bandwidth")
	timeBuffer          = listed("sdp.time")
	repeatBuffer        = listed("sdp.repeat_time")
	timeZoneBuffer      = listed("sdp.timezone")
	encryptionKeyBuffer = listed("sdp.encryption_key")
	attributeBuffer     = listed("sdp.attribute")
)

// The buffers of the lines of each medium. Suricata has no keyword for the last two.
var (
	mediaBuffer           = listed("sdp.media.media")
	mediaInfoBuffer       = listed("sdp.media.media_info")
	mediaConnectionBuffer = listed("sdp.media.connection_data")
	mediaKeyBuffer        = listed("sdp.media.encryption_key")
	mediaBandwidthBuffer  = &app.Buffer{Name: "sdp.media.bandwidth", Ways: app.BothWays, Hidden: true}
	mediaAttributeBuffer  = &app.Buffer{Name: "sdp.media.attribute", Ways: app.BothWays, Hidden: true}
)

var sdpBuffers = []*app.Buffer{
	originBuffer, sessionNameBuffer, sessionInfoBuffer, sessionURIBuffer, emailBuffer, phoneBuffer, connectionBuffer,
	bandwidthBuffer, timeBuffer, repeatBuffer, timeZoneBuffer, encryptionKeyBuffer, attributeBuffer,
	mediaBuffer, mediaInfoBuffer, mediaConnectionBuffer, mediaKeyBuffer, mediaBandwidthBuffer, mediaAttributeBuffer,
}

// The buffers by the letter of their line, before the first medium and from there on.
var (
	sessionLines = map[byte]*app.Buffer{
		'o': originBuffer, 's': sessionNameBuffer, 'i': sessionInfoBuffer, 'u': sessionURIBuffer, 'e': emailBuffer,
		'p': phoneBuffer, 'c': connectionBuffer, 'b': bandwidthBuffer, 't': timeBuffer, 'r': repeatBuffer,
		'z': timeZoneBuffer, 'k': encryptionKeyBuffer, 'a': attributeBuffer,
	}
	mediaLines = map[byte]*app.Buffer{
		'm': mediaBuffer, 'i': mediaInfoBuffer, 'c': mediaConnectionBuffer, 'k': mediaKeyBuffer,
		'b': mediaBandwidthBuffer, 'a': mediaAttributeBuffer,
	}
)

// addDescription adds the SDP of a body that the transaction owns. It starts at a line "v=0", which may also be
// in one part of several. Phones take the lines in any order and pass over those that they do not know.
func (m message) addDescription(s *app.Session, body []byte) {
	var started, inMedia bool
	count := 0
	for line := range bytes.Lines(body) {
		line = bytes.TrimRight(line, "\r\n")
		if string(bytes.TrimSpace(line)) == "v=0" {
			started = true
			inMedia = false
		}
		if !started || len(line) < len("x=") || line[1] != '=' {
			continue
		}
		inMedia = inMedia || line[0] == 'm'
		buffer := bufferOfLine(line[0], inMedia)
		if buffer == nil {
			continue
		}
		count++
		if count > limit.MaxHeaders {
			s.Hits[limit.Message]++
			return
		}
		m.tx.Add(buffer, m.dir, line[len("x="):])
	}
}

func bufferOfLine(letter byte, inMedia bool) *app.Buffer {
	if buffer := mediaLines[letter]; inMedia && buffer != nil {
		return buffer
	}
	return sessionLines[letter]
}
