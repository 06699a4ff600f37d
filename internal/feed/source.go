package feed

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/patternfile"
)

// These stop an archive bomb. Feeds pack to a tenth or a fiftieth.
const (
	maxNesting    = 4
	maxExpansion  = 200
	freeExpansion = 64 << 20 // bytes that even the smallest archive may hold
	memberCost    = 512      // so that empty members run out too
)

var (
	errNesting   = fmt.Errorf("archives are nested deeper than the limit of %d", maxNesting)
	errExpansion = fmt.Errorf("the archive unpacks to more than the limit of %d times its size: unpack it first", maxExpansion)
)

// A reader finds the feeds in a path, and hands the text of each to its parser.
type reader struct {
	parser
	passedOver input.Ledger
	feeds      int   // how many files were read as one
	nesting    int   // archives around the present file
	allowance  int64 // bytes that the outermost of them may still unpack to
}

func (r *reader) readPath(name string) error {
	options := input.Options{Links: input.AllLinks, CommandLine: true, Globs: withoutRepositories()}
	err := r.readFiles(name, input.Files([]string{name}, options))
	if err == nil && r.feeds == 0 {
		return errors.Join(append([]error{fmt.Errorf("%s: holds no feed", name)}, r.omissions()...)...)
	}
	return err
}

// readFiles reads the files of a directory or an archive. One that is no feed is passed over unless
// it was asked for by name, and one that is damaged is an error.
func (r *reader) readFiles(folder string, files iter.Seq2[input.File, error]) error {
	for file, err := range files {
		if err == nil && !file.Given {
			err = r.checkName(strings.TrimPrefix(file.Name, folder))
		}
		if err == nil {
			err = r.readFile(file)
		}
		err = r.account(file, err)
		if err != nil {
			return err
		}
	}
	return nil
}

// A fileError says in which file something is wrong.
type fileError struct {
	name  string
	cause error
}

func (e *fileError) Error() string { return e.name + ": " + e.cause.Error() }
func (e *fileError) Unwrap() error { return e.cause }

// account notes a file that is passed over, and gives any other error its file's name.
func (r *reader) account(file input.File, err error) error {
	omission, isOmitted := errors.AsType[*input.Omission](err)
	refusal, isRefused := errors.AsType[notFeed](err)
	_, isNamed := errors.AsType[*fileError](err)
	pathError, hasPath := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || isNamed:
		return err
	case isOmitted:
		r.passedOver.Add(omission.Name, omission.Cause)
	case isRefused && !file.Given:
		r.passedOver.Add(file.Name, refusal)
	case hasPath && pathError.Op == "stat":
		return &fileError{file.Name, pathError.Err}
	case hasPath:
		return err
	default:
		return &fileError{file.Name, err}
	}
	return nil
}

func (r *reader) omissions() (lines []error) {
	for _, tally := range r.passedOver.Tallies() {
		lines = append(lines, errors.New(tally.Line(nil)))
	}
	return lines
}

func (r *reader) readFile(file input.File) error {
	data, err := r.load(file)
	if err != nil {
		return err
	}
	switch {
	case isOfficeFile(data):
		return r.unpack(file, data, r.readWorkbook)
	case input.IsArchive(data):
		return r.unpack(file, data, r.readArchive)
	}
	text, err := patternfile.Decode(data)
	if err != nil {
		return err
	}
	return r.readText(file.Name, text, !file.Given)
}

func (r *reader) readText(name string, text []byte, isStray bool) error {
	r.feed, r.isStray = name, isStray
	err := r.parse(text)
	if err == nil {
		r.feeds++
	}
	return err
}

func (r *reader) readArchive(name string, data []byte) error {
	return r.readFiles(name, input.Members(name, data, nil))
}

func (r *reader) unpack(file input.File, data []byte, read func(name string, data []byte) error) error {
	if r.nesting == maxNesting {
		return errNesting
	}
	if r.nesting == 0 {
		r.allowance = freeExpansion + maxExpansion*int64(len(data))
	}
	r.nesting++
	defer func() { r.nesting-- }()
	return read(file.Name, data)
}

// load returns the decompressed content of a file, or refuses it by its first bytes.
func (r *reader) load(file input.File) ([]byte, error) {
	stored, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer stored.Close() //nolint:errcheck // only read
	content, err := input.Decompress(stored)
	if err != nil {
		return nil, err
	}
	defer content.Close() //nolint:errcheck // only read

	source := bufio.NewReaderSize(r.metered(content), input.FormatHeadSize)
	head, err := source.Peek(input.FormatHeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	limits, err := limitsFor(head)
	if err != nil {
		return nil, err
	}
	expected := file.Size()
	if r.nesting > 0 {
		expected = min(expected, r.allowance) // a header may lie
	}
	return limits.ReadAll(source, expected)
}

func limitsFor(head []byte) (patternfile.Limits, error) {
	if input.IsArchive(head) {
		return patternfile.DocumentLimits, nil
	}
	text, err := patternfile.Decode(head)
	switch {
	case err != nil:
		return patternfile.Limits{}, err
	case isJSON(text) || isXML(text):
		return patternfile.DocumentLimits, nil
	}
	return patternfile.ListLimits, refuseBinary(text)
}

// metered charges what comes out of an archive to its allowance.
func (r *reader) metered(content io.Reader) io.Reader {
	if r.nesting == 0 {
		return content
	}
	r.allowance -= memberCost
	return meter{content, &r.allowance}
}

type meter struct {
	source    io.Reader
	allowance *int64
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	*m.allowance -= int64(n)
	if *m.allowance < 0 {
		return n, errExpansion
	}
	return n, err
}
