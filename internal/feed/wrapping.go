package feed

import "bytes"

// unwrap blanks what surrounds a feed and is no part of it: Excel's "sep=;", the fence of a code
// block, and a PGP signature. The lines keep their numbers.
func unwrap(text []byte) {
	body := bytes.TrimSpace(text)
	first, _, _ := bytes.Cut(body, []byte{'\n'})
	switch {
	case hasPrefix(first, "sep=", `"sep=`) && len(bytes.TrimSpace(first)) <= len(`"sep=;"`):
		blank(first)
	case hasPrefix(first, "```") && bytes.HasSuffix(body, []byte("\n```")):
		blank(first)
		blank(body[len(body)-len("```"):])
	case hasPrefix(first, "-----BEGIN PGP SIGNED MESSAGE-----"):
		unsign(body)
	}
}

func unsign(message []byte) {
	for line := range bytes.Lines(message) {
		if !hasPrefix(line, "-----BEGIN PGP SIGNED", "Hash:") {
			break
		}
		blank(line)
	}
	start := bytes.Index(message, []byte("\n-----BEGIN PGP SIGNATURE"))
	end := bytes.Index(message, []byte("\n-----END PGP SIGNATURE-----"))
	if start >= 0 && end > start {
		blank(message[start : end+len("\n-----END PGP SIGNATURE-----")])
	}
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}
