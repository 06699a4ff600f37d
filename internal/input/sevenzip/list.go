package sevenzip

// The ids of the sections of a list.
const (
	idEnd         = 0x00
	idList        = 0x01
	idProperties  = 0x02
	idStreams     = 0x04
	idFiles       = 0x05
	idPacked      = 0x06
	idBlocks      = 0x07
	idParts       = 0x08
	idSizes       = 0x09
	idChecksums   = 0x0a
	idCoders      = 0x0b
	idCoderSizes  = 0x0c
	idPartCounts  = 0x0d
	idHasNoData   = 0x0e
	idIsEmptyFile = 0x0f
	idNames       = 0x11
	idPackedList  = 0x17

	// isInline says that what follows is not in a stream of its own, which no writer uses.
	isInline = 0x00
)

// streams are the data of an archive, in blocks that are cut into parts: one for each member with data.
type streams struct {
	blocks []Block
	parts  []part
}

type part struct {
	block    int
	size     int64
	checksum Checksum
}

// archive is given the offset of the list in the file, or 0.
func (p *parser) archive(offset int64) (*Archive, error) {
	var a Archive
	end := offset + int64(len(p.data))
	p.expect(idList)
	if p.accept(idProperties) {
		for p.number() != idEnd {
			p.bytes(p.number())
		}
	}
	if p.accept(idStreams) {
		a.streams = p.streams()
	}
	if p.accept(idFiles) {
		a.count = p.count()
		for id := p.number(); id != idEnd; id = p.number() {
			a.setProperty(id, p.bytes(p.number()))
			if id == idNames && offset > 0 {
				a.namesOffset = end - int64(len(p.data)+len(a.names))
			}
		}
	}
	p.expect(idEnd)
	withData := 0
	for i := range a.count {
		if !a.hasNoData.has(i) {
			withData++
		}
	}
	p.require(withData == len(a.parts))
	return &a, p.err
}

func (a *Archive) setProperty(id int64, value []byte) {
	switch {
	case id == idHasNoData:
		a.hasNoData = value
	case id == idIsEmptyFile:
		a.isEmptyFile = value
	case id == idNames && len(value) > 0 && value[0] == isInline:
		a.names = value[1:]
	}
}

func (p *parser) streams() (s streams) {
	var bounds []int64
	if p.accept(idPacked) {
		bounds = p.packedBounds()
	}
	if p.accept(idBlocks) {
		s.blocks = p.blocks(bounds)
	}
	if p.accept(idParts) {
		s.parts = p.parts(s.blocks)
	} else {
		for i, block := range s.blocks {
			s.parts = append(s.parts, part{i, block.size, block.checksum})
		}
	}
	p.expect(idEnd)
	return s
}

// packedBounds returns where each packed stream starts in the file, and where the last one ends.
func (p *parser) packedBounds() []int64 {
	bounds := []int64{startSize + p.number()}
	count := p.count()
	p.expect(idSizes)
	for i := 0; i < count && p.err == nil; i++ {
		bounds = append(bounds, bounds[i]+p.number())
		p.require(bounds[i+1] <= p.source.file.Size())
	}
	if p.accept(idChecksums) {
		p.checksums(count)
	}
	p.expect(idEnd)
	return bounds
}

// blocks keeps the coders of each as their bytes, which take far less room.
func (p *parser) blocks(bounds []int64) (blocks []Block) {
	p.expect(idCoders)
	count := p.count()
	p.expect(isInline)
	for range count {
		block := Block{source: p.source, coders: p.data, partCount: 1}
		packed := len(p.graph().packed)
		p.require(packed < len(bounds))
		if p.err != nil {
			return nil
		}
		block.bounds, bounds = bounds[:packed+1], bounds[packed:]
		blocks = append(blocks, block)
	}
	p.expect(idCoderSizes)
	for i := range blocks {
		blocks[i].sizes = p.data
		g := blocks[i].graph()
		for range g.coders {
			p.number()
		}
		blocks[i].size = g.coders[g.last].size
	}
	if p.accept(idChecksums) {
		for i, sum := range p.checksums(count) {
			blocks[i].checksum = sum
		}
	}
	p.expect(idEnd)
	return blocks
}

func (p *parser) parts(blocks []Block) (parts []part) {
	if p.accept(idPartCounts) {
		for i := range blocks {
			blocks[i].partCount = p.count()
		}
	}
	hasSizes := p.accept(idSizes)
	var unchecked []int
	for i := range blocks {
		block := &blocks[i]
		if len(parts)+block.partCount > maxMembers {
			p.fail(errTooMany)
		}
		p.require(hasSizes || block.partCount <= 1)
		left := block.size
		for n := 1; n <= block.partCount && p.err == nil; n++ {
			next := part{block: i, size: left}
			if n < block.partCount {
				next.size = p.number()
			}
			left -= next.size
			p.require(left >= 0)
			if block.partCount == 1 && block.checksum.IsKnown {
				next.checksum = block.checksum
			} else {
				unchecked = append(unchecked, len(parts))
			}
			parts = append(parts, next)
		}
	}
	if p.accept(idChecksums) {
		for i, sum := range p.checksums(len(unchecked)) {
			parts[unchecked[i]].checksum = sum
		}
	}
	p.expect(idEnd)
	return parts
}
