package ruleset

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/internal/decompress"
	"github.com/pinspot/pinspot/internal/textfile"
)

// maxText is ten times the largest commercial rule set.
const maxText = 1 << 30

const classificationName = "classification.config"

type text struct{ name, content string }

// A collection gathers rule files, and the classes that come with them.
type collection struct {
	texts   []text
	classes []text
	size    int64
	buffer  bytes.Buffer // of the file in hand
}

// isWanted reports whether a file in a directory or an archive holds rules or their classes.
func isWanted(name string) bool {
	name = strings.ToLower(path.Base(name))
	for _, suffix := range [...]string{".gz", ".zst", ".xz", ".bz2"} {
		name = strings.TrimSuffix(name, suffix)
	}
	isRules := strings.HasSuffix(name, ".rules") || strings.HasSuffix(name, ".rules.tar")
	return isRules && name[0] != '.' || name == classificationName
}

func (files *collection) addPath(root string) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return files.addFile(root)
	}
	before := len(files.texts)
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isWanted(name) {
			return err
		}
		return files.addFile(filepath.Join(root, name))
	})
	if err == nil && len(files.texts) == before {
		return fmt.Errorf("%s: the directory has no file named *.rules", root)
	}
	return err
}

func (files *collection) addFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	if info, err := file.Stat(); err == nil {
		files.buffer.Grow(int(min(info.Size(), maxText)) + bytes.MinRead)
	}
	return files.add(name, file, true)
}

func (files *collection) addData(file File) error {
	return files.add(file.Name, bytes.NewReader(file.Data), true)
}

func (files *collection) add(name string, r io.Reader, mayBeArchive bool) error {
	data, err := files.readAll(r)
	const tarMagicAt = 257
	if err == nil && mayBeArchive && bytes.HasPrefix(data[min(tarMagicAt, len(data)):], []byte("ustar")) {
		return files.addArchive(name, tar.NewReader(bytes.NewReader(bytes.Clone(data))))
	}
	if err == nil {
		data, err = textfile.Decode(data)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case bytes.IndexByte(data[:min(len(data), 64)], 0) >= 0:
		return fmt.Errorf("%s: not a rule file: it is binary, or UTF-16 without a byte-order mark", name)
	case strings.EqualFold(filepath.Base(name), classificationName):
		files.classes = append(files.classes, text{name, string(data)})
	default:
		files.texts = append(files.texts, text{name, string(data)})
	}
	return nil
}

func (files *collection) readAll(r io.Reader) ([]byte, error) {
	plain, err := decompress.Open(r)
	if err != nil {
		return nil, err
	}
	data := &files.buffer
	data.Reset()
	size, err := data.ReadFrom(io.LimitReader(plain, maxText-files.size+1))
	if files.size += size; files.size > maxText {
		err = fmt.Errorf("the rules have more than %d MiB of text", maxText>>20)
	}
	return data.Bytes(), errors.Join(err, plain.Close())
}

func (files *collection) addArchive(name string, archive *tar.Reader) error {
	for {
		member, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case member.Typeflag == tar.TypeReg && isWanted(member.Name):
			if err := files.add(name+"/"+path.Clean(member.Name), archive, false); err != nil {
				return err
			}
		}
	}
}

// appendFile adds a configuration file to texts, unless its name is empty.
func appendFile(texts []text, name string) ([]text, error) {
	if name == "" {
		return texts, nil
	}
	data, err := textfile.Read(name)
	return append(texts, text{name, string(data)}), err
}

// eachLine calls parse for each line of a configuration file that is neither blank nor a comment.
func eachLine(name, content string, parse func(rule.Source) error) error {
	number, pending := 0, ""
	for line := range strings.Lines(content + "\n\n") {
		number++
		line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		if strings.HasPrefix(line, "#") {
			continue
		}
		if pending += line; continued || pending == "" {
			continue
		}
		if err := parse(rule.Source{Text: pending, File: name, Line: number}); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		pending = ""
	}
	return nil
}
