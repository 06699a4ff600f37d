package ssh

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// longBannerSize is more than RFC 4253 allows.
const longBannerSize = 256

// readLine reads a line before the packets, and returns how much of data is used.
func (p *parser) readLine(s *app.Session, dir app.Direction, data []byte) int {
	side := &p.sides[dir]
	line, size := side.nextLine(data)
	if side.inBanner {
		side.inBanner = size == 0
		side.scanned = 0
		return max(size, len(line))
	}
	if len(line) >= longBannerSize && bytes.HasPrefix(line, []byte(bannerStart)) {
		p.raise(dir, longBanner)
		p.tx.Reach(dir, inLongBanner)
	}
	switch {
	case len(line) >= limit.MaxMessage:
		s.Hits[limit.Message]++
		p.readBanner(s, dir, line[:limit.MaxMessage])
		side.inBanner = true
		side.scanned = 0
		return limit.MaxMessage
	case size > 0:
		p.readBanner(s, dir, line)
	}
	return size
}

// nextLine returns a line that ends with CR, LF or both, and its size with that. The size is 0 if it is not whole yet.
func (side *side) nextLine(data []byte) (line []byte, size int) {
	found := bytes.IndexAny(data[side.scanned:], "\r\n")
	if found < 0 {
		side.scanned = len(data)
		return data, 0
	}
	end := side.scanned + found
	if string(data[end:]) == "\r" {
		side.scanned = end
		return data[:end], 0
	}
	side.scanned = 0
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return data[:end], end + 2
	}
	return data[:end], end + 1
}

// readBanner takes "SSH-version-software comment". A server may send other lines first, so the search goes on after one.
func (p *parser) readBanner(s *app.Session, dir app.Direction, line []byte) {
	banner, isBanner := bytes.CutPrefix(line, []byte(bannerStart))
	version, software, hasSoftware := bytes.Cut(banner, []byte("-"))
	if !isBanner || !hasSoftware || len(version) == 0 {
		p.raise(dir, invalidBanner)
	}
	if !isBanner {
		return
	}
	if comment := bytes.IndexByte(software, ' '); comment > 0 {
		software = software[:comment]
	}
	p.tx.AddCopy(versionBuffer, dir, version)
	if len(software) > 0 {
		p.tx.AddCopy(softwareBuffer, dir, software)
	}
	p.tx.Reach(dir, bannerDone)
	p.sides[dir].greeted = true
	s.Boundary[dir] = true
	if p.sides[dir.Other()].greeted && !wantsOffers(s) {
		s.Log(p.tx, dir)
	}
}
