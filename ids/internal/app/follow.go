package app

import (
	"iter"

	"github.com/pinspot/pinspot/ids/internal/filestore"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// A follower takes a file to its end for its summary. A plain file streams through it, however large it is. An
// encoded one is held as it is on the wire, and unpacked when it ends.
type follower struct {
	needs FileNeeds // as they were when the file started

	plain   copier
	encoded []byte
	overran bool // some of the encoded bytes had no room

	unpacked []byte        // all of it, if rules have just been shown that
	seen     []FileSummary // as rules last saw an encoded file, or its parts
}

// A copier hashes and drafts the bytes of one file.
type copier struct {
	digester Digester
	draft    *filestore.Draft
}

func newCopier(needs *FileNeeds) copier {
	c := copier{digester: NewDigester(needs.Hashes)}
	if needs.Folder != nil {
		c.draft = needs.Folder.NewDraft()
	}
	return c
}

func (c *copier) write(data []byte) {
	_, _ = c.digester.Write(data)
	if c.draft != nil {
		_, _ = c.draft.Write(data) // an error waits for whoever keeps it
	}
}

func (c *copier) summary(name []byte, size int64) FileSummary {
	return FileSummary{Name: name, Size: size, Digests: c.digester.Sums(), Draft: c.draft}
}

func (info *FileInfo) isEncoded() bool { return info.Decode != nil || info.Split != nil }

func (f *File) startFollowing(s *Session) {
	if !s.Files.Summaries && !s.Files.AreWhole() {
		return
	}
	f.follower = &follower{needs: s.Files}
	if !f.info.isEncoded() {
		f.follower.plain = newCopier(&s.Files)
	}
}

func (f *File) follow(s *Session, piece []byte) {
	w := f.follower
	switch {
	case w == nil || !w.needs.AreWhole() || w.overran:
	case (f.holed || f.cutShort) && !f.info.isEncoded() && !w.needs.HashesParts: // no feed has its hashes
		w.plain = copier{}
	case !f.info.isEncoded():
		w.plain.write(piece)
	case f.holed && f.info.Split == nil: // nothing after a hole could be unpacked
	case len(w.encoded)+len(piece) > s.Settings.Int(setting.EncodedFileLimit) || w.needs.Held.Load() > limit.MaxFileMemory:
		w.overran = true
		s.Hits[limit.EncodedFile]++
	default:
		w.hold(piece)
	}
}

func (w *follower) hold(piece []byte) {
	w.unpacked = nil
	w.encoded = append(w.encoded, piece...)
	w.needs.Held.Add(int64(len(piece)))
}

// followAsEncoded is for a file that proves to be encoded otherwise. Of a plain one, only the window has the bytes so far.
func (f *File) followAsEncoded() {
	w := f.follower
	if w == nil || !w.needs.AreWhole() {
		return
	}
	w.unpacked = nil
	if f.info.isEncoded() {
		return
	}
	w.plain.draft.Discard()
	w.plain = copier{}
	w.hold(f.window.data)
	w.overran = int64(len(f.window.data)) < f.received
}

// noteSeen remembers the files in the likeliest reading of a window, in case no more of them is unpacked.
func (f *File) noteSeen(name []byte, size int, isCut bool) {
	if w := f.follower; w != nil && !w.needs.AreWhole() {
		w.seen = append(w.seen, FileSummary{Name: name, Size: int64(size), Truncated: isCut})
	}
}

// noteUnpacked spares a small file a second unpacking.
func (f *File) noteUnpacked(u *Unpacking, data []byte) {
	isAll := !u.overflowed && !u.ranOut && !u.Damaged && !u.WantsMore && f.received == int64(len(f.window.data))
	if f.follower != nil && isAll && !f.holed {
		f.follower.unpacked = data
	}
}

func (f *File) forgetSeen() {
	if f.follower != nil {
		f.follower.unpacked = nil
		f.follower.seen = f.follower.seen[:0]
	}
}

// summarise ends the following.
func (f *File) summarise(s *Session, isShort bool) {
	w := f.follower
	if w == nil {
		return
	}
	var files []FileSummary
	switch {
	case f.received == 0:
		w.plain.draft.Discard()
	case !f.info.isEncoded():
		files = append(files, w.plain.summary(f.info.Name, f.next))
	case w.needs.AreWhole():
		files = f.unpackWhole(s)
	default:
		files = w.seen
	}
	number := 0
	for _, file := range files {
		first := len(f.tx.Fields)
		file.Holed = f.holed
		if f.info.Split == nil { // the first parts of a container may be whole, wherever it ends
			file.Truncated = file.Truncated || isShort
			file.Range, file.Total = f.info.Range, f.info.Total
		}
		f.tx.addSummary(f.dir, file)
		if f.info.Split != nil && !file.isInner {
			number++
		}
		f.tx.markPart(first, number)
	}
}

// unpackWhole has work of its own, so that what rules get to see does not depend on it.
func (f *File) unpackWhole(s *Session) (files []FileSummary) {
	const firstWork = 100_000
	w := f.follower
	defer w.needs.Held.Add(-int64(len(w.encoded)))
	add := func(name, data []byte, isCut bool) {
		c := newCopier(&w.needs)
		c.write(data)
		files = append(files, c.summary(name, int64(len(data))))
		files[len(files)-1].Truncated = isCut
	}
	if w.unpacked != nil {
		add(f.info.Name, w.unpacked, w.overran)
		return files
	}
	u := newWholeUnpacking(s.Settings, len(w.encoded), s.Settings.Int(setting.EncodedFileLimit))
	u.work += firstWork
	data := w.encoded
	if readings := f.info.readings(u, w.encoded); len(readings) > 0 {
		data = readings[0]
	}
	if f.info.Split == nil {
		add(f.info.Name, data, w.overran || u.overflowed || u.ranOut || u.Damaged)
	} else {
		for part := range likeliest(f.info.Split(u, data)) {
			add(f.nameOf(part), part.Data, part.Incomplete || u.overflowed || u.ranOut)
			files[len(files)-1].isInner = part.IsInner
		}
	}
	if u.overflowed || u.ranOut {
		s.Hits[limit.EncodedFile]++
	}
	return files
}

func (f *File) nameOf(part Entry) []byte {
	if len(part.Names) == 0 {
		return nil
	}
	return f.tx.Keep([]byte(part.Names[0]))
}

// likeliest leaves out the further readings of each part.
func likeliest(parts iter.Seq[Entry]) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for part := range parts {
			if !part.IsOther && !yield(part) {
				return
			}
		}
	}
}
