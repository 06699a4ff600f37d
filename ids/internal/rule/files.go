package rule

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/magic"
)

// fileKeywords test the files that any protocol carries.
var fileKeywords = keywordTable{
	"filename":   valued((*parser).fileName),
	"fileext":    valued((*parser).fileExtension),
	"filesize":   valued((*parser).fileSize),
	"filemagic":  valued((*parser).fileMagic),
	"filemd5":    fileHashes(app.MD5, md5.Size),
	"filesha1":   fileHashes(app.SHA1, sha1.Size),
	"filesha256": fileHashes(app.SHA256, sha256.Size),
}

// A Storing says which files a match stores.
type Storing uint8

const scopeBits = 2

// Scope returns how far it reaches.
func (s Storing) Scope() FileScope { return FileScope(s % (1 << scopeBits)) }

// Ways returns the directions of the files, or none for that of the match.
func (s Storing) Ways() app.Ways { return app.Ways(s >> scopeBits) }

// A FileScope says how far a Storing reaches.
type FileScope uint8

// The scopes.
const (
	NoFile FileScope = iota
	MatchingFile
	FilesOfTransaction
	FilesOfFlow
)

func (p *parser) fileName(value string) error {
	if err := p.Content(app.FileName, value); err != nil {
		return err
	}
	return p.noCase()
}

func (p *parser) fileExtension(value string) error {
	if err := p.fileName(strings.Replace(value, `"`, `".`, 1)); err != nil {
		return err
	}
	return p.endsWith()
}

// fileSize can tell of a file that is not whole only that it is larger than something.
func (p *parser) fileSize(value string) error {
	size, err := parseComparison(value, 64)
	if err != nil {
		return err
	}
	number := app.FileSize
	if size.IsRange() && size.High == math.MaxUint64 {
		number = app.FileSizeAtLeast
	}
	return p.addInteger(number, Step{Kind: Integer, Values: []Comparison{size}})
}

func (p *parser) fileMagic(value string) error {
	words, negated := cutNegation(value)
	types := magic.Described(unquoted(words))
	if len(types) == 0 {
		return fmt.Errorf("%s does not start the description of a type of file that is known without libmagic", words)
	}
	var ranges []app.Range
	for _, t := range types {
		ranges = append(ranges, app.Range{Low: uint64(t), High: uint64(t)})
	}
	return p.OneOf(app.FileType, ranges, negated)
}

func fileHashes(algorithm app.Algorithm, size int) keyword {
	return valued(func(p *parser, value string) error {
		name, negated := cutNegation(value)
		name = unquoted(name)
		list, err := p.readList(name)
		if err != nil {
			return err
		}
		hashes, err := parseHashes(list, size)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return p.Where(app.FileDigests[algorithm], func(sum []byte) bool {
			var key paddedHash
			copy(key[:], sum)
			return hashes[key] != negated
		})
	})
}

type paddedHash [sha256.Size]byte

// parseHashes reads lines that start with a hash of a size, as md5sum and its kin write them.
func parseHashes(list []byte, size int) (map[paddedHash]bool, error) {
	hashes := map[paddedHash]bool{}
	number := 0
	for line := range bytes.Lines(list) {
		number++
		line = bytes.TrimLeft(line, " \t\r\n\\\"")
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		digits := len(line) - len(bytes.TrimLeft(line, "0123456789abcdefABCDEF"))
		if digits != hex.EncodedLen(size) {
			return nil, fmt.Errorf("line %d does not start with %d hexadecimal digits", number, hex.EncodedLen(size))
		}
		var hash paddedHash
		_, _ = hex.Decode(hash[:], line[:digits]) // they have been checked
		hashes[hash] = true
	}
	return hashes, nil
}

var (
	storedWays = map[string]app.Ways{
		"request": app.Requests, "to_server": app.Requests, "response": app.Replies, "to_client": app.Replies, "both": app.BothWays,
	}
	storedScopes = map[string]FileScope{"file": MatchingFile, "tx": FilesOfTransaction, "ssn": FilesOfFlow, "flow": FilesOfFlow}
)

func (p *parser) fileStore(value string) error {
	if p.Stores != 0 {
		return errors.New("the rule already stores files")
	}
	var ways app.Ways
	scope := MatchingFile
	for name := range settings(arguments(value)) {
		switch {
		case storedWays[name] != 0:
			ways = storedWays[name]
		case storedScopes[name] != NoFile:
			scope = storedScopes[name]
		default:
			return unknownArgument(name)
		}
	}
	p.Stores = Storing(ways)<<scopeBits | Storing(scope)
	if p.Paired && ways != app.BothWays {
		p.way = ways
		defer func() { p.way = 0 }()
	}
	return p.Where(app.FileToStore, func([]byte) bool { return true })
}
