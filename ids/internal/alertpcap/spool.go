package alertpcap

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A spool keeps all frames on disk, and picks from them at the end, in their order.
type spool struct {
	out      io.Writer
	file     *os.File
	buffered *bufio.Writer
	alerted  map[uint64]bool
	comments comments
}

const spoolBuffer = 1 << 20

// ForCapture returns a recorder that needs as much room as the capture in the folder for temporary files.
func ForCapture(out io.Writer) (Recorder, error) {
	file, err := os.CreateTemp("", "pinspot-alert-pcap-")
	if err != nil {
		return nil, err
	}
	s := &spool{out, file, bufio.NewWriterSize(file, spoolBuffer), map[uint64]bool{}, comments{}}
	return s, os.Remove(file.Name()) // so that nothing is left, however the run ends
}

// Add implements Recorder.
func (s *spool) Add(packets []packet.Packet, places []eve.Place) (err error) {
	eachFrame(packets, places, func(f *frame) {
		const sizeRoom = 4
		entry := le.AppendUint32(s.buffered.AvailableBuffer(), 0)
		entry = le.AppendUint16(le.AppendUint32(le.AppendUint64(entry, uint64(f.time)), f.missing), uint16(f.link))
		entry = append(entry, byte(len(f.places)))
		for _, place := range f.places {
			entry = le.AppendUint64(le.AppendUint64(entry, place.Flow), place.Packet)
		}
		entry = append(entry, f.data...)
		le.PutUint32(entry, uint32(len(entry)-sizeRoom))
		_, err = s.buffered.Write(entry) // an error stays
	})
	return err
}

// Alert implements Recorder.
func (s *spool) Alert(r *eve.Record) {
	s.alerted[r.Place.Flow] = true
	s.alerted[fragmentsOf(&r.Tuple)] = true
	s.comments.add(r)
}

// End implements Recorder.
func (*spool) End(uint64) {}

// Close implements Recorder.
func (s *spool) Close() (uint64, error) {
	w := newWriter(s.out)
	err := errors.Join(s.buffered.Flush(), s.replay(w))
	s.comments.writeRest(w)
	return 0, errors.Join(err, w.Flush(), s.file.Close())
}

func (s *spool) replay(w *writer) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	in := bufio.NewReaderSize(s.file, spoolBuffer)
	var entry []byte
	var size [4]byte
	for {
		if _, err := io.ReadFull(in, size[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		entry = slices.Grow(entry[:0], int(le.Uint32(size[:])))[:le.Uint32(size[:])]
		if _, err := io.ReadFull(in, entry); err != nil {
			return err
		}
		f := parseEntry(entry)
		if slices.ContainsFunc(f.places, func(place eve.Place) bool { return s.alerted[place.Flow] }) {
			w.packet(&f, s.comments.take(&f))
		}
	}
}

func parseEntry(entry []byte) frame {
	r := wire.Little(entry)
	f := frame{time: int64(r.Uint(8)), missing: r.Uint32(), link: capture.LinkType(r.Uint16())}
	for range r.Uint8() {
		f.places = append(f.places, eve.Place{Flow: r.Uint(8), Packet: r.Uint(8)})
	}
	f.data = r.Rest()
	return f
}
