package feed

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Headers are compared without case, spaces, punctuation or a plural s.
var (
	// A general header names the one column that holds the indicators.
	generalHeaders = strings.Fields(`indicator ioc value indicatorvalue iocvalue observable
		observablevalue indicatorofcompromise indicatorsofcompromise`)
	// Without one, every column that is named for a kind counts.
	kindHeaders = strings.Fields(`domain domainname fqdn host hostname ip ipv4 ipv6 ipaddress ipaddresses
		dstip destinationip url uri hash hashes filehash md5 sha1 sha256 sha512 md5hash sha1hash sha256hash
		email emailaddress`)
	// The label is the column whose header comes first here.
	labelHeaders = strings.Fields(`label threat threatname malwareprintable malware malwarefamily family
		signature actor threatactor campaign name title description comment tag note category threattype source`)
)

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

// columnsNamed returns the columns that have one of names, in the order of the header.
func columnsNamed(header []string, names ...string) (columns []int) {
	for column, cell := range header {
		if slices.ContainsFunc(names, func(name string) bool { return sameName(cell, name) }) {
			columns = append(columns, column)
		}
	}
	return columns
}

func isHeader(cells []string, options Options) bool {
	named := columnsNamed(cells, slices.Concat(generalHeaders, kindHeaders, []string{options.ValueColumn})...)
	return len(named) > 0 && !slices.ContainsFunc(cells, isIndicator)
}

func valueColumns(header []string, chosen string) ([]int, error) {
	if chosen != "" {
		column, err := namedColumn(header, chosen)
		return []int{column}, err
	}
	switch columns := columnsNamed(header, generalHeaders...); len(columns) {
	case 0:
		return columnsNamed(header, kindHeaders...), nil
	case 1:
		return columns, nil
	default:
		return nil, fmt.Errorf("both %q and %q could hold the indicators: choose with --ioc-column",
			header[columns[0]], header[columns[1]])
	}
}

func labelColumn(header []string, chosen string, values []int) (int, error) {
	if chosen != "" {
		return namedColumn(header, chosen)
	}
	for _, name := range labelHeaders {
		if columns := columnsNamed(header, name); len(columns) > 0 && !slices.Contains(values, columns[0]) {
			return columns[0], nil
		}
	}
	if len(header) == 2 && len(values) == 1 {
		return 1 - values[0], nil
	}
	return -1, nil
}
