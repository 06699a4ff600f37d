package dns

import (
	"net"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxQuestions is how many of one message are inspected.
const maxQuestions = 256

// textPerByte bounds what is spelt out of a message, in which two bytes can stand for a name of a thousand.
const textPerByte = 32

// A reading is one pass over a message, which fills its transaction.
type reading struct {
	*Vocabulary
	s   *app.Session
	tx  *app.Transaction
	dir app.Direction
	m   Message

	isResponse bool
	allNames   bool
	questions  int     // so far
	room       int     // for more bytes of names; negative once that bound has been hit
	flaws      flaws   // of all entries
	brokenIn   Section // the first with an entry that is

	// Where the names start that need not count as answered again.
	question, latestAnswered int
}

// Read fills a transaction from a message, as far as that is sound. It reports whether the header and the questions were.
func (v *Vocabulary) Read(s *app.Session, tx *app.Transaction, dir app.Direction, m Message, isResponse bool) bool {
	if len(m) < headerSize {
		tx.Raise(v.malformedData, dir)
		return false
	}
	r := reading{
		Vocabulary: v, s: s, tx: tx, dir: dir, m: m,
		isResponse: isResponse, allNames: v.wantsNames(s.Wanted), room: maxName + textPerByte*len(m), brokenIn: noSection,
	}
	_, cutIn := m.walk(Additionals, r.readEntry)
	if cutIn == Questions {
		tx.Raise(v.malformedData, dir)
		return false
	}
	tx.AddCopy(v.message, dir, m)

	isCutAsAnnounced := cutIn == Answers && m.Has(Truncated)
	if !isCutAsAnnounced {
		r.brokenIn = min(r.brokenIn, cutIn)
	}
	r.raiseEvents()
	return true
}

func (r *reading) readEntry(e entry) {
	owner := r.m.nameAt(e.name)
	r.note(owner.flaws, e.section)
	if e.section == Questions {
		r.readQuestion(owner)
		return
	}
	data := r.m.contentOf(&e)
	r.note(data.flaws, e.section)
	if data.flaws&broken != 0 {
		data = content{}
	}
	if r.allNames {
		r.addNames(&e, owner, data.target)
	}
	isAddress := e.kind == A && e.dataEnd-e.data == net.IPv4len || e.kind == AAAA && e.dataEnd-e.data == net.IPv6len
	if isAddress && r.isAnswer(&e) && r.s.Wanted.Has(r.addresses) {
		r.tx.AddCopy(r.addresses, r.dir, r.m[e.data:e.dataEnd])
	}
}

func (r *reading) note(found flaws, in Section) {
	r.flaws |= found
	if found&broken != 0 {
		r.brokenIn = min(r.brokenIn, in)
	}
}

func (r *reading) isAnswer(e *entry) bool { return r.isResponse && e.section == Answers }

func (r *reading) readQuestion(n name) {
	r.questions++
	if r.questions > maxQuestions {
		if r.questions == maxQuestions+1 {
			r.s.Hits[limit.Message]++
		}
		return
	}
	text := spelling{name: n}
	if !r.isResponse {
		r.add(r.asked, &text)
	}
	if !r.allNames {
		return
	}
	r.addOwner(Questions, &text)
	r.question = n.first

	wasNeverAsked := r.isResponse && r.tx.ID == 0
	if wasNeverAsked {
		r.addIfWanted(r.answered, &text)
	}
}

func (r *reading) addOwner(in Section, owner *spelling) {
	r.addIfWanted(r.owners[in], owner)
	if r.isResponse {
		r.addIfWanted(r.inResponse, owner)
	}
}

func (r *reading) addNames(e *entry, ownerName, targetName name) {
	owner, target := spelling{name: ownerName}, spelling{name: targetName}
	r.addOwner(e.section, &owner)
	if r.isResponse && e.kind != SRV && e.kind != DNAME { // Suricata's manual lists the other types
		r.addIfWanted(r.inResponse, &target)
	}
	if r.isAnswer(e) {
		r.addAnswered(&owner)
		r.addAnswered(&target)
	}
}

// addAnswered passes over a name that only points at the question, or at the link before it in a chain of aliases.
func (r *reading) addAnswered(text *spelling) {
	if text.size > 0 && text.first != r.question && text.first != r.latestAnswered {
		r.latestAnswered = text.first
		r.addIfWanted(r.answered, text)
	}
}

// A spelling is a name that is spelt out once, when the first buffer takes it.
type spelling struct {
	name
	text []byte
}

func (r *reading) addIfWanted(buffer *app.Buffer, s *spelling) {
	if r.s.Wanted.Has(buffer) {
		r.add(buffer, s)
	}
}

// add leaves out the root, so that a negated content does not match it.
func (r *reading) add(buffer *app.Buffer, s *spelling) {
	if s.size == 0 || !r.pay(s) {
		return
	}
	if s.text == nil {
		s.text = r.m.appendName(r.tx.Reserve(s.size), s.name)
	}
	r.tx.Add(buffer, r.dir, s.text)
}

// pay reports whether there is room to spell a name out, and work to scan it.
func (r *reading) pay(s *spelling) bool {
	if r.room < 0 {
		return false
	}
	if s.text == nil {
		r.room -= s.size
	}
	if r.room < 0 {
		r.s.Hits[limit.Message]++
		return false
	}
	isFirst := len(r.tx.Fields) == 0 // its bytes are on the wire in full
	if !isFirst && !r.s.Spend(limit.Work(s.size)*app.ScanCost) {
		r.room = -1
	}
	return r.room >= 0
}

func (r *reading) raiseEvents() {
	r.raiseIf(r.isResponse && !r.m.Has(Response), r.notResponse)
	r.raiseIf(!r.isResponse && r.m.Has(Response), r.notRequest)
	r.raiseIf(r.m.Has(ReservedZ), r.zFlagSet)
	r.raiseIf(r.m.Opcode() > highestOpcode, r.invalidOpcode)
	if r.flaws == 0 && r.brokenIn == noSection {
		return
	}
	r.raiseIf(r.flaws&tooLong != 0, r.nameTooLong)
	r.raiseIf(r.flaws&pointsAtItself != 0, r.infiniteLoop)
	r.raiseIf(r.flaws&tooManySteps != 0, r.tooManyLabels)
	r.raiseIf(r.brokenIn <= Answers, r.malformedData)
	r.raiseIf(r.brokenIn == Authorities, r.invalidAuthorities)
	r.raiseIf(r.brokenIn == Additionals, r.invalidAdditionals)
}

func (r *reading) raiseIf(holds bool, event *app.Event) {
	if holds {
		r.tx.Raise(event, r.dir)
	}
}
