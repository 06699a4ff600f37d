package feed

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	errSTIX1    notFeed = "STIX 1, which --ioc does not read: `stix2_elevator` converts it to STIX 2"
	errOtherXML notFeed = "XML that is not OpenIOC: export the indicators as JSON, as CSV or one a line"
)

var xmlOpening = lazily(`^<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?(?:ioc|OpenIOC|STIX_Package|response)[\s>]|[\w:]+\s+xmlns)`)

func isXML(text []byte) bool {
	text = afterComments(text)
	return hasPrefix(text, "<") && xmlOpening().Match(text)
}

func newXMLDecoder(text []byte) *xml.Decoder {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// A declaration outlives the file's conversion, and UTF-16 has become UTF-8 by now.
	decoder.CharsetReader = func(_ string, source io.Reader) (io.Reader, error) {
		if utf8.Valid(text) {
			return source, nil
		}
		return charmap.Windows1252.NewDecoder().Reader(source), nil
	}
	return decoder
}

// A definition is the state of the reader of OpenIOC 1.0 and 1.1.
type definition struct {
	*parser
	decoder     *xml.Decoder
	label       string
	description string
	conditions  []condition
	isFound     bool
}

type indicatorItem struct {
	ID        string `xml:"id,attr"`
	Condition string `xml:"condition,attr"`
	Negate    string `xml:"negate,attr"`
	Context   struct {
		Search string `xml:"search,attr"`
	}
	Content string
}

var literalConditions = wordsOf(`is contains starts-with begins-with ends-with`)

func (p *parser) readXML(text []byte) error {
	d := definition{parser: p, decoder: newXMLDecoder(text)}
	_, err := d.readChildren(0)
	_, isRefused := errors.AsType[notFeed](err)
	switch {
	case isRefused:
		return err
	case err != nil:
		line, _ := d.decoder.InputPos()
		if fault, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New("damaged XML: " + fault.Msg)
		}
		return fmt.Errorf("line %d: %w", line, err)
	case !d.isFound:
		return errOtherXML
	}
	return nil
}

// readChildren reads to the end of the present element, and returns how many children it had.
func (d *definition) readChildren(depth int) (children int, err error) {
	if depth > maxDepth {
		return 0, errTooDeep
	}
	for {
		token, err := d.decoder.Token()
		if errors.Is(err, io.EOF) {
			return children, nil
		}
		if err != nil {
			return children, err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return children, nil
		case xml.StartElement:
			children++
			err = d.readElement(token, depth+1)
			if err != nil {
				return children, err
			}
		}
	}
}

func (d *definition) readElement(element xml.StartElement, depth int) error {
	name := strings.ToLower(element.Name.Local)
	switch name {
	case "stix_package":
		return errSTIX1
	case "html":
		return errHTML
	case "short_description":
		return d.decoder.DecodeElement(&d.label, &element)
	case "description":
		return d.decoder.DecodeElement(&d.description, &element)
	case "indicatoritem":
		return d.readItem(element)
	}
	start := len(d.conditions)
	children, err := d.readChildren(depth)
	switch {
	case err != nil:
		return err
	case name == "indicator" && children > 1 && strings.EqualFold(attributeOf(element, "operator"), "AND"):
		conjoin(d.conditions[min(start, len(d.conditions)):])
	case name == "ioc" || name == "openioc" || depth == 1:
		d.addConditions()
	}
	return nil
}

func (d *definition) readItem(element xml.StartElement) error {
	line, _ := d.decoder.InputPos()
	var item indicatorItem
	err := d.decoder.DecodeElement(&item, &element)
	d.isFound = true
	value := strings.TrimSpace(item.Content)
	if value == "" && !isUUID(item.ID) {
		value = item.ID // as MISP exported it for years
	}
	d.conditions = append(d.conditions, condition{
		property:  item.Context.Search,
		value:     value,
		isLiteral: literalConditions[strings.ToLower(cmp.Or(item.Condition, "is"))] && !isTrue(item.Negate),
		line:      line,
	})
	return err
}

func (d *definition) addConditions() {
	label := strings.TrimSpace(d.label)
	if label == "" || strings.HasPrefix(label, "Event #") { // MISP's, which says nothing
		label = cmp.Or(strings.TrimSpace(d.description), label)
	}
	for _, c := range d.conditions {
		d.line = c.line
		d.addCondition(c, label)
	}
	d.conditions, d.label, d.description = nil, "", ""
}

func attributeOf(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
