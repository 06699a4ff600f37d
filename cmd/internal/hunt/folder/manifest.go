package folder

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// version is that of all that a folder holds. Every later release reads it: see testdata. An
// earlier release refuses it, and so never does less than the hunt asks for.
const version = 3

// partsVersion is the first whose plans come in parts, with packed shards.
const partsVersion = 3

// The bounds of a manifest's shard sizes.
const (
	minShardBytes = 4 << 10
	maxShardFiles = 100_000
)

// Kind is the command that a hunt spreads.
type Kind string

// The kinds of hunt.
const (
	Scan   Kind = "scan"
	Detect Kind = "ids"
)

// Manifest says what a hunt is to do. It never changes.
type Manifest struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Kind    Kind      `json:"kind"`
	Started time.Time `json:"started"`

	Archives  []Path `json:"archives"`  // as the user wrote them, which is how results name them
	Directory Path   `json:"directory"` // that relative paths start from
	Globs     []Glob `json:"globs,omitempty"`
	Follow    bool   `json:"follow,omitempty"` // symbolic links

	ShardBytes int64 `json:"shard_bytes"`
	ShardFiles int   `json:"shard_files"`

	Boundary string `json:"boundary,omitempty"` // of a scan: "word", "line", "crlf-line" or none
	Raw      bool   `json:"raw,omitempty"`
	Deep     bool   `json:"deep,omitempty"`

	Midstream     bool     `json:"midstream,omitempty"` // of ids
	Log           []string `json:"log,omitempty"`
	ExecutableMiB int      `json:"executable_mib,omitempty"` // the largest to inspect; 0 is none
}

// Glob is a --glob or an --iglob.
type Glob struct {
	Pattern    string `json:"pattern"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
}

// Validate reports what no hunt can work with.
func (m *Manifest) Validate() error {
	switch {
	case m.Kind != Scan && m.Kind != Detect || len(m.Archives) == 0:
		return errors.New("not the manifest of a hunt")
	case m.ShardBytes < minShardBytes:
		return fmt.Errorf("the size of a shard must be at least %d bytes", minShardBytes)
	case m.ShardFiles < 1 || m.ShardFiles > maxShardFiles:
		return fmt.Errorf("the number of files in a shard must be from 1 to %d", maxShardFiles)
	}
	return nil
}

// Locate returns where a file of the archive is in storage. The path stays a suffix of that.
func (m *Manifest) Locate(path Path) string {
	if storage.IsS3(string(path)) || filepath.IsAbs(string(path)) {
		return string(path)
	}
	return strings.TrimSuffix(string(m.Directory), "/") + "/" + string(path)
}

// Path is the name of a file, which may be any bytes. JSON cannot hold those, so there a name that
// is not UTF-8, or that has a percent sign, is percent-encoded.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return []byte(strings.ReplaceAll(string(p), "%", "%25")), nil
	}
	return []byte(strings.ReplaceAll(url.PathEscape(string(p)), "%2F", "/")), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := url.PathUnescape(string(text))
	*p = Path(path)
	return err
}
