package ruleset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"

	"github.com/klauspost/compress/zstd"

	"github.com/pinspot/pinspot/ids/internal/setting"
)

const savedVersion = 1

// saved is the sources of a Set as they are stored: JSON, compressed with zstd for its checksum too.
// It holds text and no tables, so every later release can read it.
type saved struct {
	Version    int               `json:"pinspot_rules"`
	Rules      []savedFile       `json:"rules"`
	Classes    []savedFile       `json:"classes"`
	Thresholds []savedFile       `json:"thresholds"`
	Variables  map[string]string `json:"variables"`
	Midstream  bool              `json:"midstream"`
	Settings   map[string]string `json:"settings,omitempty"`
	Lists      []savedList       `json:"lists,omitempty"`
	Sets       setsConfig        `json:"datasets,omitzero"`
	Reputation []savedFile       `json:"reputation,omitempty"`
}

// A savedList is what the rules of a folder mean by a name.
type savedList struct {
	Folder string `json:"folder"`
	savedFile
}

type savedFile struct {
	Name    string `json:"name"`
	Content []byte `json:"content"` // which need not be UTF-8
}

// Save writes all that s was loaded from.
func (s *Set) Save(w io.Writer) error {
	files := func(texts []text) (files []savedFile) {
		for _, t := range texts {
			files = append(files, savedFile{t.name, []byte(t.content)})
		}
		return files
	}
	compressor, err := zstd.NewWriter(w)
	if err != nil {
		return err
	}
	from := &s.sources
	var lists []savedList
	for _, key := range from.lists.keys() {
		lists = append(lists, savedList{key.folder, savedFile{key.name, from.lists.lists[key]}})
	}
	err = json.NewEncoder(compressor).Encode(saved{
		savedVersion, files(from.rules), files(from.classes), files(from.thresholds),
		from.variables, s.Settings.IsOn(setting.Midstream), from.settings, lists, from.sets, from.reputation,
	})
	return errors.Join(err, compressor.Close())
}

// Restore loads what Save wrote.
func Restore(r io.Reader) (*Set, error) {
	decompressor, err := zstd.NewReader(r)
	if err != nil {
		return nil, err
	}
	defer decompressor.Close()
	var s saved
	data, err := io.ReadAll(io.LimitReader(decompressor, 4*maxText))
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	switch {
	case s.Version > savedVersion:
		return nil, fmt.Errorf("the saved rules have version %d, and this release reads up to version %d", s.Version, savedVersion)
	case err != nil:
		return nil, fmt.Errorf("the saved rules are damaged: %w", err)
	}
	texts := func(files []savedFile) (texts []text) {
		for _, f := range files {
			texts = append(texts, text{f.Name, string(f.Content)})
		}
		return texts
	}
	settings := map[string]string{setting.Midstream.Key: strconv.FormatBool(s.Midstream)}
	maps.Copy(settings, s.Settings)
	lists := newShelf(nil, nil)
	for _, list := range s.Lists {
		lists.lists[listKey{list.Folder, list.Name}] = list.Content
	}
	return sources{texts(s.Rules), texts(s.Classes), texts(s.Thresholds), s.Variables, settings, lists, s.Sets, s.Reputation}.load("")
}
