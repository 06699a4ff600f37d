// Package webpage has the look, the helpers for scripts and the security policy of the pages that Pinspot writes.
package webpage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"strings"
)

//go:embed assets
var common embed.FS

// Assets are what a page's template puts in its one style, its one script and its Content-Security-Policy. The
// policy allows nothing else: no request, and no other script or style.
type Assets struct {
	Policy string
	Style  template.CSS
	Script template.JS
}

// Bundle joins files of a page's folder "assets" to the common ones. The scripts share one scope, in this order.
func Bundle(own fs.FS, styles, scripts []string) Assets {
	style := join(common, "common.css") + join(own, styles...)
	script := join(common, "common.js") + join(own, scripts...)
	return Assets{
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", digest(style), digest(script)),
		Style:  template.CSS(style),
		Script: template.JS(script),
	}
}

func join(files fs.FS, names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		content, err := fs.ReadFile(files, "assets/"+name)
		if err != nil {
			panic(err) // the names are constants
		}
		joined.Write(content)
	}
	return joined.String()
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
