package feed

import (
	"cmp"
	"slices"
	"strings"
)

// JSON that follows no standard is read by its keys, as a table is by its header.

var (
	// listKeys hold a feed's entries, and say nothing of their kind.
	listKeys = namesOf(`data result item entry entries list record blocklist blacklist denylist response feed resource`)
	// textKeys hold lists of indicators that have no shape to be known by.
	textKeys = namesOf(`mutex mutexes filename filepath registrykey regkey useragent namedpipe`)
	// networkKeys name a kind in JSON. In a table's header they are left to the content.
	networkKeys = namesOf(`cidr network netblock subnet prefix prefixes ipprefix ipv6prefix ipv4prefix range address addresses`)
)

// A field is a member of a record, with its key as headers are compared.
type field struct {
	jsonMember
	name string
}

func (f field) isGeneral() bool { return generalHeaders[f.name] }
func (f field) isKind() bool    { return kindHeaders[f.name] || networkKeys[f.name] }
func (f field) isSure() bool    { return isSureString(f.value) }

type fields []field

func fieldsOfObject(object jsonObject) fields {
	all := make(fields, len(object))
	for i, member := range object {
		all[i] = field{member, normalName(member.key)}
	}
	return all
}

func (all fields) where(test func(field) bool) (some fields) {
	for _, f := range all {
		if test(f) {
			some = append(some, f)
		}
	}
	return some
}

// first returns the text under the earliest of names that has any, or the first text of a list.
func (all fields) first(names ...string) string {
	for _, name := range names {
		for _, f := range all {
			if f.name != name {
				continue
			}
			for element := range f.value.elements() {
				if text := element.text(); !isPlaceholder(text) {
					return strings.TrimSpace(text)
				}
			}
		}
	}
	return ""
}

func (d *document) addRecord(object jsonObject, s scope) {
	all := fieldsOfObject(object)
	if d.options.LabelColumn != "" {
		s.label = cmp.Or(all.first(normalName(d.options.LabelColumn)), s.label)
	} else {
		s.label = cmp.Or(all.first(labelHeaders...), s.label)
	}
	values := d.valueFields(all, s)
	if len(values) > 0 {
		d.addFields(values, all, s.label)
		d.addListsBeside(all, s)
		return
	}
	if !s.isAside && isKeyedByIndicator(all) {
		for _, f := range all {
			d.seek(f.value)
			label := fieldsOfObject(f.value.object()).first(labelHeaders...)
			d.addText(f.key, cmp.Or(label, annotation([]byte(f.value.text())), s.label))
		}
		return
	}
	for _, f := range all {
		d.descend(f, s)
	}
}

// valueFields returns the strings of a record that are its indicators.
func (d *document) valueFields(all fields, s scope) fields {
	texts := all.where(func(f field) bool { return f.value.isString() })
	if d.options.ValueColumn != "" {
		return texts.where(func(f field) bool { return sameName(f.key, d.options.ValueColumn) })
	}
	hasType := slices.ContainsFunc(texts, func(f field) bool { return typeHeaders[f.name] })
	general := texts.where(func(f field) bool {
		// All sorts of JSON have a "value".
		return f.isGeneral() && (f.name != "value" || hasType && s.isList || f.isSure())
	})
	if sure := general.where(field.isSure); len(sure) > 0 {
		return sure
	}
	if len(general) > 0 {
		return general
	}
	holdsEntries := func(f field) bool {
		return f.value.isArray() && (f.isGeneral() || listKeys[f.name]) || s.isRoot && hasElement(f.value, jsonValue.isObject)
	}
	if s.isAside || slices.ContainsFunc(all, holdsEntries) {
		return nil // its own URL is that of a report, or of the feed
	}
	if kinds := texts.where(func(f field) bool { return f.isKind() && f.isSure() }); len(kinds) > 0 {
		// The host of a URL may be that of a whole platform.
		url := kinds.first("url")
		url = url[:min(len(url), len("https://")+maxNameSize)]
		return kinds.where(func(f field) bool { return f.name == "url" || !strings.Contains(url, "/"+f.value.text()) })
	}
	unnamed := texts.where(func(f field) bool { return f.isSure() && !isReferenceHeader(f.key) })
	if s.isList && len(unnamed) == 1 {
		return unnamed
	}
	return nil
}

func (d *document) addFields(values, record fields, label string) {
	a := attribute{deleted: record.first("deleted", "revoked")}
	if isFalse(record.first("isactive")) {
		a.deleted = "true"
	}
	if values[0].isGeneral() {
		a.kind = record.first("ioctype", "indicatortype", "type", "datatype")
	}
	for _, f := range values {
		d.seek(f.value)
		a.value = f.value.text()
		d.addAttribute(a, label)
	}
}

// addListsBeside takes the likes of "domains": [...] in a record. Other members describe its indicator.
func (d *document) addListsBeside(record fields, s scope) {
	for _, f := range record {
		if d.options.ValueColumn == "" && f.value.isArray() && (f.isKind() || f.isGeneral() || textKeys[f.name]) {
			d.descend(f, s)
		}
	}
}

func isKeyedByIndicator(all fields) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(f field) bool { return !isSure([]byte(f.key)) })
}

// descend looks for records and lists under a key of an object that has no indicator of its own.
func (d *document) descend(f field, outer scope) {
	isNamed := f.isGeneral() && f.name != "value" || textKeys[f.name]
	isList := isNamed || f.isGeneral() || f.isKind() || listKeys[f.name] || isNumber(f.key)
	if d.options.ValueColumn != "" {
		isNamed = sameName(f.key, d.options.ValueColumn)
		isList = isNamed
	}
	s := scope{label: outer.label, isList: isList, isAside: !isNamed && (outer.isAside || !isList && isReferenceHeader(f.key))}
	mayGuess := !s.isAside && d.options.ValueColumn == ""
	switch {
	case f.value.isString():
		d.hasStrings = true
		if mayGuess && f.isSure() {
			d.seek(f.value)
			d.noteText(isUnreadKey, f.key)
		}
		return
	case !isNamed && hasElement(f.value, jsonValue.isString):
		s.isList = mayGuess && hasElement(f.value, isSureString)
		if !isList {
			s.label = cmp.Or(s.label, f.key)
		}
	}
	d.walk(f.value, s)
}

func isSureString(value jsonValue) bool { return value.isString() && isSure([]byte(value.text())) }

// hasElement reports whether a value is an array, and one of its opening elements passes a test.
func hasElement(value jsonValue, test func(jsonValue) bool) bool {
	if !value.isArray() {
		return false
	}
	tried := 0
	for element := range value.children() {
		tried++
		if test(element) {
			return true
		}
		if tried == sampleRows || !element.isString() {
			break
		}
	}
	return false
}

// addTuple reads a row that is an array, whose other cells are dates, types and labels.
func (d *document) addTuple(tuple jsonValue, s scope) {
	for element := range tuple.children() {
		switch {
		case !element.isString() || isSureString(element):
			d.walk(element, s)
		case s.isList:
			d.seek(element)
			d.noteText(isContext, element.text())
		}
	}
}
