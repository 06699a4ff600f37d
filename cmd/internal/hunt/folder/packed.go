package folder

import "encoding/binary"

// A shard is packed, since a small file's entry in JSON takes longer to read than the file to search.
// A number is an unsigned varint of its 64 bits, and a text is its length and its bytes.
//
//	shard: start and end of the range (0 and 0 without one), number of files, files
//	file:  path, size, version, error, inode, ctime, coverage, CRC-32C, 1 if it is searched or else 0, records
const fieldsOfFile = 10

// typicalFileSize spares most packings a second allocation.
const typicalFileSize = 128

func pack(shard Shard) []byte {
	data := make([]byte, 0, typicalFileSize*len(shard.Files))
	number := func(n uint64) { data = binary.AppendUvarint(data, n) }
	text := func(s string) {
		number(uint64(len(s)))
		data = append(data, s...)
	}
	var bounds Range
	if shard.Range != nil {
		bounds = *shard.Range
	}
	number(uint64(bounds.Start))
	number(uint64(bounds.End))
	number(uint64(len(shard.Files)))
	for _, file := range shard.Files {
		text(string(file.Path))
		number(uint64(file.Size))
		text(file.Version)
		text(file.Error)
		number(file.Inode)
		number(uint64(file.Changed))
		text(string(file.Checksum.Of))
		number(uint64(file.Checksum.CRC32C))
		if file.IsSearched {
			number(1)
		} else {
			number(0)
		}
		text(file.Records)
	}
	return data
}

func unpack(data []byte) (shard Shard, err error) {
	u := unpacker{data: data, texts: string(data)}
	bounds := Range{Start: int64(u.number()), End: int64(u.number())}
	if bounds != (Range{}) {
		shard.Range = &bounds
	}
	count := u.number()
	if count > uint64(len(data)/fieldsOfFile) {
		return Shard{}, errDamagedShard
	}
	shard.Files = make([]File, count)
	for i := range shard.Files {
		file := &shard.Files[i]
		file.Path = Path(u.text())
		file.Size = int64(u.number())
		file.Version = u.text()
		file.Error = u.text()
		file.Inode = u.number()
		file.Changed = int64(u.number())
		file.Checksum.Of = Coverage(u.text())
		file.Checksum.CRC32C = uint32(u.number())
		file.IsSearched = u.number() == 1
		file.Records = u.text()
	}
	if u.hasFailed || u.at != len(data) {
		return Shard{}, errDamagedShard
	}
	return shard, nil
}

// An unpacker gives zero values where the data is damaged.
type unpacker struct {
	data      []byte
	texts     string // the same bytes, so that no text needs an allocation
	at        int
	hasFailed bool
}

func (u *unpacker) number() uint64 {
	n, size := binary.Uvarint(u.data[u.at:])
	if size <= 0 {
		u.hasFailed = true
		return 0
	}
	u.at += size
	return n
}

func (u *unpacker) text() string {
	size := u.number()
	if size > uint64(len(u.data)-u.at) {
		u.hasFailed = true
		return ""
	}
	start := u.at
	u.at += int(size)
	return u.texts[start:u.at]
}
