package tls

import "github.com/pinspot/pinspot/ids/internal/app"

// A heartbeat follows the requests of RFC 6520 and their answers, of which one may be under way at a time.
type heartbeat struct {
	isPending bool
	asker     app.Direction
	size      int // of the request, if that was encrypted
}

// read returns the event for a record that is wrong, or nil. Of an encrypted one, only the size can be judged.
func (h *heartbeat) read(dir app.Direction, body []byte, isEncrypted bool) *app.Event {
	const headerSize, leastPadding = 3, 16
	const request, response = 1, 2
	switch {
	case len(body) < headerSize:
		return nil
	case !isEncrypted && body[0] != request && body[0] != response:
		return invalidHeartbeat
	case h.isPending:
		return h.readAnswer(dir, len(body))
	case isEncrypted:
		*h = heartbeat{isPending: true, asker: dir, size: len(body)}
		return nil
	}
	*h = heartbeat{isPending: true, asker: dir}
	switch padding := len(body) - headerSize - int(be.Uint16(body[1:])); {
	case padding < 0:
		return overflowingHeartbeat
	case padding < leastPadding:
		return invalidHeartbeat
	}
	return nil
}

func (h *heartbeat) readAnswer(dir app.Direction, size int) *app.Event {
	h.isPending = false
	switch {
	case dir == h.asker:
		return invalidHeartbeat
	case h.size > 0 && size > h.size:
		return leakingHeartbeat
	}
	return nil
}
