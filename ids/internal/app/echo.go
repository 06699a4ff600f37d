package app

// EchoEvents lets rules on the other direction see the events that one has raised so far, as they do in Suricata. Its
// own rules rely on that. An echo is not counted.
func (tx *Transaction) EchoEvents(from Direction) {
	to := from.Other()
	if tx.raised[from] == tx.raised[to] { // as they are after an echo, unless the other direction has one due
		return
	}
	for _, event := range tx.Protocol.Events {
		word, bit := event.code%MaxEvents/64, uint64(1)<<(event.code%64)
		if tx.raised[from][word]&^tx.raised[to][word]&bit != 0 {
			tx.raised[to][word] |= bit
			tx.AddNumber(Raised, to, event.code)
		}
	}
}
