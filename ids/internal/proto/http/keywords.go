package http

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

var keywords = []app.Keyword{
	app.ContentIn("uricontent", uriBuffer),
	{Name: "urilen", Parse: parseURILength, Classic: true},
}

func parseURILength(r app.Rule, value string) error {
	const bits = 16
	comparison, form, _ := strings.Cut(value, ",")
	switch strings.ToLower(strings.TrimSpace(form)) {
	case "", "norm":
		return r.Size(uriBuffer, comparison, bits)
	case "raw":
		return r.Size(rawURIBuffer, comparison, bits)
	}
	return fmt.Errorf("the argument %q is not supported", form)
}

var uriParts = map[string]app.Part{
	"path":  {Select: func(string) transform.Transform { return transform.Selection(pathOf) }},
	"query": {Select: func(string) transform.Transform { return transform.Selection(queryOf) }},
}

func pathOf(uri []byte) (path []byte, ok bool) {
	path, _, _ = bytes.Cut(uri, []byte("?"))
	return path, true
}

func queryOf(uri []byte) (query []byte, ok bool) {
	_, query, ok = bytes.Cut(uri, []byte("?"))
	return query, ok
}

// fieldPart selects the value of one header from a buffer that has a block of them.
func fieldPart(of *app.Buffer) map[string]app.Part {
	selectField := func(name string) transform.Transform {
		return transform.Selection(func(block []byte) ([]byte, bool) { return fieldOf(block, name) })
	}
	return map[string]app.Part{"field": {Of: of, TakesName: true, Select: selectField}}
}

// fieldOf returns the value of the first header of that name.
func fieldOf(block []byte, name string) (value []byte, ok bool) {
	for line := range bytes.Lines(block) {
		if len(line) > len(name) && line[len(name)] == ':' && app.HasPrefixFold(line, name) {
			return bytes.TrimSpace(line[len(name)+1:]), true
		}
	}
	return nil, false
}
