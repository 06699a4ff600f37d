package feed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Headers, and the keys of JSON, are compared without case, spaces, punctuation or a plural s.
var (
	// A general header names the one column that holds the indicators.
	generalHeaders = namesOf(`indicator ioc value indicatorvalue iocvalue observable
		observablevalue indicatorofcompromise indicatorsofcompromise attributevalue`)
	// Without one, every column that is named for a kind counts.
	kindHeaders = namesOf(`domain domainname fqdn host hostname ip ipv4 ipv6 ipaddress ipaddresses
		dstip destinationip url uri hash hashes filehash md5 sha1 sha256 sha512 md5hash sha1hash sha256hash
		email emailaddress`)
	typeHeaders = namesOf(`type ioctype indicatortype attributetype observabletype datatype`)
	// A table that has one of each lists ranges of addresses.
	firstHeaders = namesOf(`start startip ipstart firstip ipfrom fromip rangestart startaddress`)
	lastHeaders  = namesOf(`end endip ipend lastip ipto toip rangeend endaddress`)
	// The label is the column whose header comes first here.
	labelHeaders = strings.Fields(`label threat threatname malwareprintable malware malwarefamily family
		signature actor threatactor campaign name title description comment tag note category threattype source
		listingreason reason metadesc desc info eventinfo sblid`)
	// A header with one of these words is about where an entry came from, and its links are harmless.
	referenceWords = strings.Fields(`ref link source report author contact homepage website detailurl
		documentation schema copyright term license malpedia bazaar next previous self`)
)

func namesOf(list string) words {
	names := words{}
	for name := range strings.FieldsSeq(list) {
		names[normalName(name)] = true
	}
	return names
}

func normalName(header string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
	return strings.TrimSuffix(name, "s")
}

func sameName(a, b string) bool { return normalName(a) == normalName(b) && normalName(a) != "" }

func isValueHeader(header string) bool {
	name := normalName(header)
	return generalHeaders[name] || kindHeaders[name]
}

func isReferenceHeader(header string) bool {
	name := normalName(header)
	isAddress := strings.HasSuffix(name, "ip") || strings.Contains(name, "addr")
	return !isAddress && slices.ContainsFunc(referenceWords, func(word string) bool { return strings.Contains(name, word) })
}

// columnsNamed returns the columns that have one of names, in the order of the header.
func columnsNamed(header []string, names words) (columns []int) {
	for column, cell := range header {
		if names[normalName(cell)] {
			columns = append(columns, column)
		}
	}
	return columns
}

// firstColumn returns the column that has the earliest of names, or -1.
func firstColumn(header []string, names ...string) int {
	for _, name := range names {
		column := slices.IndexFunc(header, func(cell string) bool { return sameName(cell, name) })
		if column >= 0 {
			return column
		}
	}
	return -1
}

func isHeader(cells []string, options Options) bool {
	isNamed := slices.ContainsFunc(cells, isValueHeader) || firstColumn(cells, options.ValueColumn) >= 0 || rangeColumns(cells) != nil
	return isNamed && !slices.ContainsFunc(cells, isIndicator)
}

// rangeColumns returns the columns of the first and the last address of a range, or nil.
func rangeColumns(header []string) []int {
	first, last := columnsNamed(header, firstHeaders), columnsNamed(header, lastHeaders)
	if len(first) != 1 || len(last) != 1 {
		return nil
	}
	return []int{first[0], last[0]}
}

// namedColumn finds a column by its header or its number.
func namedColumn(header []string, name string) (int, error) {
	if column := firstColumn(header, name); column >= 0 {
		return column, nil
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(header) {
		return number - 1, nil
	}
	return 0, fmt.Errorf("no column %q among %.40q", name, header)
}

func labelColumn(header []string, chosen string, values []int) (int, error) {
	if chosen != "" {
		return namedColumn(header, chosen)
	}
	for _, name := range labelHeaders {
		if column := firstColumn(header, name); column >= 0 && !slices.Contains(values, column) {
			return column, nil
		}
	}
	if len(header) == 2 && len(values) == 1 && values[0] < 2 {
		return 1 - values[0], nil
	}
	return -1, nil
}
