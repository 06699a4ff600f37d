package unpack

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
)

// streamed takes an archive that is read once, from start to end.
func (w *walker) streamed(part *Part, content *layer, format *input.Format, within scope) {
	source := newRecorder(content.reader())
	defer source.close()
	w.members(part, format.MembersOfStream(part.Member, source), source, within)
	remains, err := source.finish(w.ctx)
	if err != nil {
		w.fail(part, err)
	}
	w.archive(part, remains)
}

// indexed takes one that is read in any order, and starts at offset.
func (w *walker) indexed(part *Part, content *layer, format *input.Format, offset int64, within scope) {
	if content.err != nil {
		w.fail(part, content.err)
	}
	file := content.section
	if !content.isHeld {
		file = buffered(file)
	}
	taken := &extents{shift: offset}
	w.members(part, format.Members(part.Member, io.NewSectionReader(file, offset, file.Size()-offset)), taken, within)
	w.archive(part, taken.remainsOf(file))
}

func (w *walker) archive(part *Part, remains *Remains) {
	part.Kind, part.Remains, part.Size = Archive, remains, remains.size
	w.out.send(part, nil)
}

// A bookkeeper learns which bytes of an archive belong to its members.
type bookkeeper interface {
	// begin comes before the content of a member is read, and end after it.
	begin(member input.File)
	end(member input.File, isRead bool)
}

func (w *walker) members(archive *Part, list iter.Seq2[input.File, error], books bookkeeper, within scope) {
	for member, err := range list {
		if w.ctx.Err() != nil || within.spend(costOf(memberCost, member.IsMember() && member.IsCostly())) != nil {
			break
		}
		if !member.IsMember() {
			w.unlisted(archive, err)
			continue
		}
		part := memberPart(archive, member)
		inner := within.ofMember(member)
		if err == nil && member.IsSparse() {
			err = inner.checkSparse(member.Size())
		}
		books.begin(member)
		if err != nil {
			w.entry(part, member, err)
			books.end(member, false)
			continue
		}
		books.end(member, w.member(part, member, inner))
		if within.cause() != nil || w.ctx.Err() != nil { // or else the list would unpack the rest of this member
			break
		}
	}
	if within.isOutermostToEnd() {
		w.fail(archive, fmt.Errorf("the rest of it was not unpacked: %w", within.cause()))
	}
}

// unlisted takes an error of the archive as a whole.
func (w *walker) unlisted(archive *Part, err error) {
	if !errors.Is(err, input.ErrAfterArchive) { // the remains have that
		w.fail(archive, err)
	}
}

// entry takes a member without content.
func (w *walker) entry(part *Part, member input.File, err error) {
	part.Kind, part.Size = Entry, int64(len(member.Target()))
	part.Remains = &Remains{size: part.Size, file: io.NewSectionReader(strings.NewReader(member.Target()), 0, part.Size)}
	w.out.send(part, nil)
	_, isOmission := errors.AsType[*input.Omission](err)
	if !isOmission {
		w.fail(part, err)
	}
}

// member reports whether the content could be read to its end.
func (w *walker) member(part *Part, member input.File, within scope) bool {
	if section := member.Section(); section != nil {
		w.visit(part, w.newLayer(section, section.Size()), within)
		return true
	}
	stored, _ := member.Open() // that of a member neither fails nor needs closing
	content := &meter{ctx: w.ctx, source: stored, within: within, isCharged: within.expands}
	w.visit(part, w.newLayer(content, member.Size()), within)
	// What the caller has left unread is unpacked here, where it is counted.
	_, err := io.Copy(io.Discard, content)
	return err == nil
}
