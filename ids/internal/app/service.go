package app

// Service is a probe's verdict by a well-known port: IsRequest for data to it, and IsReply for data from it
// to a port that no other service owns.
func (p Ports) Service(port uint16) Verdict {
	const firstUnprivileged = 1024
	switch {
	case p.Server == port:
		return IsRequest
	case p.Client == port && p.Server >= firstUnprivileged:
		return IsReply
	}
	return NotThis
}
