package smtp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
)

// fieldBuffers lists the fields of a mail's header whose value is a buffer.
var fieldBuffers = []struct {
	name   string
	buffer *app.Buffer
}{
	{"from", fromBuffer},
	{"to", toBuffer},
	{"cc", ccBuffer},
	{"subject", subjectBuffer},
	{"date", dateBuffer},
	{"message-id", messageIDBuffer},
	{"x-mailer", mailerBuffer},
	{"received", receivedBuffer},
}

// A describer adds the buffers and the events of one mail.
type describer struct {
	*app.Unpacking
	entities, attachments, links int
	scratch                      []byte
}

func newDescriber(u *app.Unpacking) mimeparts.Observer { return &describer{Unpacking: u} }

func (d *describer) raiseIf(isSo bool, event *app.Event) {
	if isSo {
		d.Raise(event)
	}
}

// Entity implements mimeparts.Observer.
func (d *describer) Entity(e mimeparts.Entity) {
	d.entities++
	d.readHeader(e.Header)
	for _, boundary := range e.Boundaries {
		d.raiseIf(len(boundary) > maxBoundary, longBoundary)
	}
	if e.Name == "" {
		return
	}
	d.attachments++
	d.raiseIf(len(e.Name) > maxFileName, longFileName)
	d.raiseIf(d.attachments > maxAttachments, tooManyAttachments)
	if d.attachments <= maxAttachments {
		d.Describe(attachmentBuffer, []byte(e.Name[:min(len(e.Name), maxFileName)]))
	}
}

func (d *describer) readHeader(block []byte) {
	count, described := 0, 0
	for name, value := range mimeparts.Fields(block) {
		count++
		d.scratch = mimeparts.AppendJoined(d.scratch[:0], value)
		isLong := len(d.scratch) > maxFieldValue
		d.raiseIf(len(name) > maxFieldName, longFieldName)
		d.raiseIf(isLong, longFieldValue)
		d.raiseIf(isLong && app.HasPrefixFold(name, "content-"), longContentField)
		buffer := bufferOf(name)
		if buffer == nil || d.entities > 1 {
			continue
		}
		described++
		if described > limit.MaxHeaders {
			d.Hit(limit.Message)
			continue
		}
		d.describeField(buffer, value)
	}
	d.raiseIf(count > maxFields, tooManyFields)
}

func bufferOf(name []byte) *app.Buffer {
	for _, known := range fieldBuffers {
		if app.EqualFold(name, known.name) {
			return known.buffer
		}
	}
	return nil
}

// describeField adds the joined value in the scratch, and then what a reader is shown, if that differs.
func (d *describer) describeField(buffer *app.Buffer, value []byte) {
	size := len(d.scratch)
	d.Describe(buffer, d.scratch)
	if buffer.Listed {
		return
	}
	d.scratch = mimeparts.AppendDisplayed(d.scratch, value)
	if joined, displayed := d.scratch[:size], d.scratch[size:]; !bytes.Equal(joined, displayed) {
		d.Describe(buffer, displayed)
	}
}

// Content implements mimeparts.Observer.
func (d *describer) Content(raw, decoded []byte, isEncoded bool) {
	d.raiseIf(isEncoded && hasLineOver(raw, maxEncodedLine), longEncodedLine)
	for link, schemeSize := range links(decoded) {
		d.links++
		if d.links > maxLinks {
			d.Raise(tooManyLinks)
			d.Hit(limit.Message)
			return
		}
		d.Describe(linkBuffer, link)
		d.Describe(urlBuffer, link[schemeSize:])
	}
}

func hasLineOver(text []byte, size int) bool {
	for line := range bytes.Lines(text) {
		if len(bytes.TrimRight(line, "\r\n")) > size {
			return true
		}
	}
	return false
}

// TooDeep implements mimeparts.Observer.
func (d *describer) TooDeep() { d.Raise(tooDeep) }
