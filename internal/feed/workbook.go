package feed

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
)

const workbookPart = "xl/workbook.xml"

const errNoSheet notFeed = "a sheet with neither a header nor indicators (save it as CSV to have it read)"

// maxSheetColumns is far more than a feed has. It keeps a few cells at the far right from making huge rows.
const maxSheetColumns = 1024

// maxSheetRows is Excel's own limit.
const maxSheetRows = 1 << 20

// isOfficeFile recognises the zip archives that are one document, whose parts are no feeds.
func isOfficeFile(data []byte) bool {
	if !hasPrefix(data, input.ZipMemberMagic) {
		return false
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return err == nil && slices.ContainsFunc(archive.File, func(part *zip.File) bool {
		return part.Name == "[Content_Types].xml" || part.Name == "mimetype" || part.Name == workbookPart
	})
}

// A workbook is an Excel file, each of whose sheets is read as a table.
type workbook struct {
	*reader
	parts   *zip.Reader
	strings []string
}

type sheetList struct {
	Sheets []struct {
		Name string `xml:"name,attr"`
		ID   string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

type relationships struct {
	Relationship []struct {
		ID     string `xml:"Id,attr"`
		Target string `xml:",attr"`
	}
}

// richText is a string in one piece, or in runs with their own fonts.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (t richText) String() string { return t.Text + strings.Join(t.Runs, "") }

type sheetRow struct {
	Number int `xml:"r,attr"`
	Cells  []struct {
		Place  string   `xml:"r,attr"`
		Type   string   `xml:"t,attr"`
		Value  string   `xml:"v"`
		Inline richText `xml:"is"`
	} `xml:"c"`
}

func (r *reader) readWorkbook(name string, data []byte) error {
	parts, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	w := workbook{reader: r, parts: parts}
	var list sheetList
	var links relationships
	err = decodeEach(w, workbookPart, "workbook", func(l sheetList) error { list = l; return nil })
	if errors.Is(err, fs.ErrNotExist) {
		return errDocument
	}
	err = cmp.Or(err, decodeEach(w, "xl/_rels/workbook.xml.rels", "Relationships", func(l relationships) error { links = l; return nil }))
	err = cmp.Or(err, w.readStrings())
	if err != nil {
		return fmt.Errorf("damaged workbook: %s", err.Error())
	}
	targets := map[string]string{}
	for _, link := range links.Relationship {
		targets[link.ID] = path.Join("xl", strings.TrimPrefix(link.Target, "/xl/"))
	}
	for _, sheet := range list.Sheets {
		file := input.File{Name: name + "/" + sheet.Name, Given: len(list.Sheets) == 1}
		err = r.account(file, w.readSheet(file, targets[sheet.ID]))
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *workbook) readStrings() error {
	err := decodeEach(*w, "xl/sharedStrings.xml", "si", func(text richText) error {
		w.strings = append(w.strings, text.String())
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (w *workbook) readSheet(file input.File, part string) error {
	var text bytes.Buffer
	table := csv.NewWriter(&text)
	written := 0
	err := decodeEach(*w, part, "row", func(row sheetRow) error {
		for written++; written < min(row.Number, maxSheetRows); written++ {
			w.allowance--
			_ = table.Write(nil) // so that a line's number is its row's; it writes to memory
		}
		cells, err := w.cellsOf(row)
		return cmp.Or(err, table.Write(cells))
	})
	if err != nil {
		return fmt.Errorf("cannot read the sheet: %s", err.Error())
	}
	table.Flush()
	// A cover sheet would make patterns of its words.
	if lines := sampleOf(text.Bytes()); !file.Given && !lines.hasHeader() && !slices.ContainsFunc(lines, mentionsIndicator) {
		return errNoSheet
	}
	return w.readText(file.Name, text.Bytes(), false)
}

func (w *workbook) cellsOf(row sheetRow) (cells []string, err error) {
	for _, cell := range row.Cells {
		value := cell.Value + cell.Inline.String()
		if cell.Type == "s" {
			index, err := strconv.Atoi(cell.Value)
			if err != nil || index < 0 || index >= len(w.strings) {
				return nil, fmt.Errorf("cell %q has no text", cell.Place)
			}
			value = w.strings[index]
		}
		column := max(len(cells), columnOf(cell.Place))
		w.allowance -= int64(len(value) + column - len(cells)) // one string may fill any number of cells
		switch {
		case w.allowance < 0:
			return nil, errExpansion
		case value == "":
			continue
		case column >= maxSheetColumns:
			return nil, fmt.Errorf("cell %q is beyond the limit of %d columns", cell.Place, maxSheetColumns)
		}
		cells = append(cells, make([]string, column-len(cells))...)
		cells = append(cells, value)
	}
	return cells, nil
}

// columnOf returns 0 for A1, and 26 for AA7.
func columnOf(place string) (column int) {
	const letters = 26
	for _, letter := range strings.TrimRight(place, "0123456789") {
		column = min(column*letters+int(letter-'A')+1, maxSheetColumns+1)
	}
	return column - 1
}

// decodeEach calls take with each element of a name in a part, so that a sheet is never in memory whole.
func decodeEach[T any](w workbook, part, name string, take func(T) error) error {
	content, err := w.parts.Open(part)
	if err != nil {
		return err
	}
	defer content.Close() //nolint:errcheck // only read
	decoder := xml.NewDecoder(w.metered(content))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		start, isStart := token.(xml.StartElement)
		if !isStart || start.Name.Local != name {
			continue
		}
		var element T
		err = decoder.DecodeElement(&element, &start)
		if err == nil {
			err = take(element)
		}
		if err != nil {
			return err
		}
	}
}
