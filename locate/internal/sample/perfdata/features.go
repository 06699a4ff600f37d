package perfdata

import (
	"encoding/hex"
	"errors"
	"io"
	"math/bits"

	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// The optional sections that Pinspot reads, by their bit in the header.
const (
	featureBuildIDs = 2
	featureArch     = 6
	featureCPU      = 8
	featureVendor   = 9
	featureCommand  = 11
	featureNames    = 12
	featureFolder   = 24

	usedFeatures = 1<<featureBuildIDs | 1<<featureArch | 1<<featureCPU | 1<<featureVendor | 1<<featureCommand | 1<<featureNames
)

// readFeatures reads the sections after the records, which are the first to go from a cut file.
func (f *File) readFeatures(r io.ReaderAt, present uint64) error {
	if present&(1<<featureFolder) != 0 {
		return errors.New("the recording is spread over a folder by --threads: join it with 'perf inject -i FOLDER -o FILE'")
	}
	table, err := readSection(r, section{uint64(f.end), 16 * uint64(bits.OnesCount64(present))})
	whole := err == nil
	for entries := (perf.Cursor{Data: table}); present != 0 && len(entries.Data) >= 16; present &= present - 1 {
		feature, where := bits.TrailingZeros64(present), section{entries.Uint64(), entries.Uint64()}
		if usedFeatures&(uint64(1)<<feature) == 0 { // only to see that it is there
			where = section{where.Offset + where.Size - min(where.Size, 1), min(where.Size, 1)}
		}
		data, err := readSection(r, where)
		whole = err == nil && f.readFeature(uint64(feature), data) && whole
	}
	if !whole {
		f.Warnings = append(f.Warnings,
			"the recording is truncated or damaged in its last part, which names the CPU and holds the build ids that binaries are checked against")
	}
	return nil
}

func (f *File) readFeature(feature uint64, data []byte) (ok bool) {
	in := &perf.Cursor{Data: data}
	switch feature {
	case featureBuildIDs:
		for len(in.Data) >= perf.HeaderSize {
			header := perf.DecodeHeader(in.Take(perf.HeaderSize))
			if !f.readBuildID(header, in.Take(uint64(header.Size)-perf.HeaderSize)) {
				return false
			}
		}
	case featureArch:
		f.Arch = readString(in)
	case featureCPU:
		f.CPU = readString(in)
	case featureVendor:
		f.Vendor = readString(in)
	case featureCommand:
		f.Command = nil
		for count := in.Uint32(); count > 0 && !in.Failed; count-- {
			f.Command = append(f.Command, readString(in))
		}
	case featureNames:
		f.readNames(in)
	}
	return !in.Failed || len(data) == 0 // perf leaves empty what it could not find out
}

func readString(in *perf.Cursor) string { return perf.CString(in.Take(uint64(in.Uint32()))) }

func (f *File) readNames(in *perf.Cursor) {
	count, attrSize := in.Uint32(), in.Uint32()
	for event := 0; event < int(min(count, maxEvents)) && !in.Failed; event++ {
		in.Take(uint64(attrSize))
		ids := in.Uint32()
		f.Names[event] = readString(in)
		in.Take(8 * uint64(ids))
	}
}

func (f *File) readBuildID(header perf.Header, body []byte) (ok bool) {
	const idAt, maxIDSize, pathAt, miscHasSize = 4, 20, 28, 1 << 15
	if len(body) < pathAt {
		return false
	}
	size := maxIDSize
	if header.Misc&miscHasSize != 0 {
		size = min(size, int(body[idAt+maxIDSize]))
	}
	f.BuildIDs[perf.CString(body[pathAt:])] = hex.EncodeToString(body[idAt : idAt+size])
	return true
}
