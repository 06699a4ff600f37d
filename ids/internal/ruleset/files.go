package ruleset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/textfile"
)

// maxText is ten times the largest commercial rule set.
const maxText = 1 << 30

const classificationName = "classification.config"

type text struct{ name, content string }

// A collection gathers rule files, and the classes that come with them.
type collection struct {
	texts      []text
	classes    []text
	homes      map[string]home
	passedOver []input.Omission
	size       int64
	buffer     bytes.Buffer // of the file in hand
}

var (
	errOtherName = errors.New("not named *.rules")
	errHidden    = errors.New("hidden, so read only if it is named") // editors and macOS leave such files
)

// onlyRules passes over the files of a directory or an archive that hold neither rules nor their classes.
func onlyRules(name string) error {
	name = input.TrimFormats(strings.ToLower(path.Base(name)))
	switch {
	case name == classificationName:
		return nil
	case !strings.HasSuffix(name, ".rules"):
		return errOtherName
	case strings.HasPrefix(name, "."):
		return errHidden
	}
	return nil
}

func (files *collection) addPath(root string) error {
	before := len(files.texts)
	isDirectory := true
	for file, err := range input.Files([]string{root}, input.Options{Links: input.LinksToFiles, Filter: onlyRules}) {
		isDirectory = !file.Given
		if err == nil {
			err = files.addFile(file)
		}
		if omission, ok := errors.AsType[*input.Omission](err); ok {
			files.passedOver = append(files.passedOver, *omission)
		} else if err != nil {
			return err
		}
	}
	if isDirectory && len(files.texts) == before {
		return fmt.Errorf("%s: the directory has no file named *.rules", root)
	}
	return nil
}

func (files *collection) addFile(file input.File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close() //nolint:errcheck // it was only read
	if !file.IsStdin {
		files.homes[file.CleanName()] = home{}
	}
	files.buffer.Grow(int(min(file.Size(), maxText)) + bytes.MinRead)
	return files.add(file.CleanName(), content)
}

// add takes a text, or an archive of texts.
func (files *collection) add(name string, r io.Reader) error {
	data, err := files.readAll(r)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case input.IsArchive(data):
		return files.addArchive(name, bytes.Clone(data))
	}
	return files.addText(name, data)
}

func (files *collection) addArchive(name string, archive []byte) error {
	for member, err := range input.Members(name, archive, onlyRules) {
		if omission, ok := errors.AsType[*input.Omission](err); ok {
			files.passedOver = append(files.passedOver, *omission)
			continue
		}
		var data []byte
		if err == nil {
			data, err = files.readMember(member)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
		files.homes[member.Name] = home{name, archive}
		if err := files.addText(member.Name, data); err != nil {
			return err
		}
	}
	return nil
}

func (files *collection) addText(name string, data []byte) error {
	const headSize = 64
	data, err := textfile.Decode(data)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case bytes.IndexByte(data[:min(len(data), headSize)], 0) >= 0:
		return fmt.Errorf("%s: not a rule file: it is binary, or UTF-16 without a byte-order mark", name)
	case strings.EqualFold(input.TrimFormats(path.Base(name)), classificationName):
		files.classes = append(files.classes, text{name, string(data)})
	default:
		files.texts = append(files.texts, text{name, string(data)})
	}
	return nil
}

func (files *collection) readMember(member input.File) ([]byte, error) {
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close() //nolint:errcheck // it was only read
	return files.readAll(content)
}

// readAll returns the content of r, which is valid until the next call.
func (files *collection) readAll(r io.Reader) ([]byte, error) {
	plain, err := input.Decompress(r)
	if err != nil {
		return nil, err
	}
	data := &files.buffer
	data.Reset()
	size, err := data.ReadFrom(io.LimitReader(plain, maxText-files.size+1))
	files.size += size
	if files.size > maxText {
		err = fmt.Errorf("the rules have more than %d MiB of text", maxText>>20)
	}
	return data.Bytes(), errors.Join(err, plain.Close())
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
	var number int
	var pending string
	for line := range strings.Lines(content + "\n\n") {
		number++
		line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		if strings.HasPrefix(line, "#") {
			continue
		}
		pending += line
		if continued || pending == "" {
			continue
		}
		if err := parse(rule.Source{Text: pending, File: name, Line: number}); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		pending = ""
	}
	return nil
}
