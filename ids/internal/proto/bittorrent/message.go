package bittorrent

// The kinds of message. Each is also the key of its body, but for a query's, which is "a".
const (
	query    = "q"
	response = "r"
	failure  = "e"
)

// A message is a view of the bytes of one.
type message struct {
	kind, id, version, method []byte

	// Of a query or a response.
	node, target, infoHash, token, nodes, nodes6 []byte
	port, impliedPort, peers                     value

	// Of a failure.
	code value
	text []byte
}

// decode fails unless the message has all that its kind must have.
func decode(data []byte) (m message, ok bool) {
	whole, _ := cutValue(data)
	var arguments, results, reasons value
	for key, v := range whole.pairs() {
		switch string(key) {
		case "y":
			m.kind = v.text()
		case "t":
			m.id = v.text()
		case "v":
			m.version = v.text()
		case query:
			m.method = v.text()
		case "a":
			arguments = v
		case response:
			results = v
		case failure:
			reasons = v
		}
	}
	switch string(m.kind) {
	case query:
		ok = m.readBody(arguments) && m.method != nil
	case response:
		ok = m.readBody(results)
	case failure:
		ok = m.readFailure(reasons)
	}
	return m, ok && m.id != nil
}

func (m *message) readBody(body value) bool {
	for key, v := range body.pairs() {
		switch string(key) {
		case "id":
			m.node = v.text()
		case "target":
			m.target = v.text()
		case "info_hash":
			m.infoHash = v.text()
		case "token":
			m.token = v.text()
		case "nodes":
			m.nodes = v.text()
		case "nodes6":
			m.nodes6 = v.text()
		case "port":
			m.port = v
		case "implied_port":
			m.impliedPort = v
		case "values":
			m.peers = v
		}
	}
	_, isPort := m.port.number()
	return m.node != nil && (isPort || m.port == nil)
}

func (m *message) readFailure(reasons value) bool {
	for item := range reasons.items() {
		if item.is(integer) {
			m.code = item
		} else {
			m.text = item.text()
		}
	}
	_, hasCode := m.code.number()
	return hasCode && m.text != nil
}
