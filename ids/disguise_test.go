package ids_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"mime/quotedprintable"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A disguiser writes messages that some browser, server or mail program would get the content out of.
type disguiser struct{ *rand.Rand }

func (d disguiser) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d disguiser) sometimes() bool { return d.IntN(4) == 0 }

// rarely returns the usual text, or now and then an odd one.
func (d disguiser) rarely(usual string, odd ...string) string {
	if d.sometimes() {
		return d.oneOf(odd...)
	}
	return usual
}

func (d disguiser) filler() string {
	text := make([]byte, d.IntN(1+d.IntN(3000)))
	for i := range text {
		text[i] = "abcdefghij <>/=\n"[d.IntN(16)]
	}
	return string(text)
}

func (d disguiser) gzip(text string) string {
	const flagsOffset, headerSize, trailerSize = 3, 10, 8
	if cut := d.IntN(len(text) + 1); d.sometimes() {
		return d.gzip(text[:cut]) + traffic.Gzip(text[cut:])
	}
	member := []byte(traffic.Gzip(text))
	var fields []byte
	for _, field := range []struct {
		flag byte
		text string
	}{{0x04, "\x02\x00ex"}, {0x08, strings.Repeat("name", 300) + "\x00"}, {0x10, "comment\x00"}, {0x02, "no"}, {0x20, ""}, {0x80, ""}} {
		if d.sometimes() {
			member[flagsOffset] |= field.flag
			fields = append(fields, field.text...)
		}
	}
	if d.sometimes() {
		member[len(member)-1-d.IntN(trailerSize)]++
	}
	return string(member[:headerSize]) + string(fields) + string(member[headerSize:])
}

// compress returns text in up to two layers, and the headers that declare them.
func (d disguiser) compress(text string) (body string, headers [][2]string) {
	var names []string
	for range d.IntN(3) {
		name := d.oneOf(slices.Sorted(maps.Keys(traffic.Codings))...)
		if name == "gzip" {
			text = d.gzip(text)
		} else {
			text = traffic.Codings[name](text)
		}
		names = append(names, strings.Replace(name, "zlib", "deflate", 1))
	}
	if len(names) == 0 && d.sometimes() {
		names = append(names, d.oneOf("gzip", "deflate", "identity", "unheard-of"))
	}
	if d.sometimes() {
		names = []string{strings.Join(names, d.oneOf(",", ", ", ", identity, "))}
	}
	for _, name := range names {
		headers = append(headers, [2]string{"Content-Encoding", name})
	}
	return text, headers
}

func (d disguiser) chunks(body string) string {
	var out strings.Builder
	form := d.rarely("%x\r\n", "%X\n", "00%x\r\n", "%x;name=value\r\n", "%x \r\n", " %x\r\n", "0x%x\r\n", "+%x\r\n")
	for chunk := range slices.Chunk([]byte(body), 1+d.IntN(len(body)+1)) {
		fmt.Fprintf(&out, form+"%s\r\n", len(chunk), chunk)
	}
	return out.String() + d.rarely("0\r\n\r\n", "0\r\nTrailer: x\r\n\r\n", "")
}

// frame returns a body as it is sent, and the headers that say, or fail to say, how long it is.
func (d disguiser) frame(body string) (string, [][2]string) {
	chunked := [2]string{"Transfer-Encoding", "chunked"}
	length := func(form string, size int) [2]string { return [2]string{"Content-Length", fmt.Sprintf(form, size)} }
	switch d.IntN(8) {
	case 0, 1:
		return d.chunks(body), [][2]string{chunked}
	case 2:
		return d.chunks(body), [][2]string{length("%d", d.IntN(len(body))), chunked}
	case 3:
		return body, [][2]string{chunked, length("%d", len(body))}
	case 4:
		return body, [][2]string{length("%d", len(body)+d.IntN(3)), length("%d", d.IntN(len(body)))}
	case 5:
		return body, nil
	case 6:
		return body, [][2]string{length("%d", d.IntN(len(body)))}
	}
	return body, [][2]string{length(d.rarely("%d", "+%d", "00%d", "%d;", "x%d", "%d, 1"), len(body))}
}

func (d disguiser) header(name, value, end string) string {
	name = d.rarely(name, strings.ToUpper(name), " "+name, name+" ", name+"\x00", name[:3]+"\x00"+name[3:], name+end+" ")
	value = d.rarely(value, strings.ToUpper(value), value+" x", value+";", ": "+value, "\x00"+value, value+"\xa0", end+" "+value)
	return name + d.oneOf(": ", ":", ":\t") + value + end
}

func (d disguiser) headers(list [][2]string, end string) string {
	var lines strings.Builder
	for _, h := range list {
		lines.WriteString(d.rarely("", "X-Other: 1"+end, "X-Other: 1\r", "no colon"+end, "X-Folded: 1"+end+"\t2"+end))
		lines.WriteString(d.header(h[0], h[1], end))
	}
	return lines.String()
}

func (d disguiser) response(content string) string {
	if d.IntN(20) == 0 {
		return content // as from HTTP/0.9
	}
	body, headers := d.compress(content)
	body, framing := d.frame(body)
	end := d.rarely("\r\n", "\n")
	head := d.rarely("", "HTTP/1.1 100 Continue\r\n\r\n", "\r\n", " ")
	head += d.rarely("HTTP/1.1", "HTTP/1.0", "http/1.1", "HTTP/1.9") + " " + d.rarely("200", "404", "299", "0200", "20", "600", "100", "101", "102", "204", "304") + " OK" + end
	return head + d.headers(append(headers, framing...), end) + "Server: toy" + end + d.rarely(end, "\n", " "+end, "\r") + body
}

// encode returns the header and the body of a part of a mail.
func (d disguiser) encode(content string) (header, body string) {
	var out strings.Builder
	switch d.IntN(4) {
	case 0:
		return "", content
	case 1:
		w := quotedprintable.NewWriter(&out)
		w.Binary = true
		_, _ = w.Write([]byte(content))
		_ = w.Close()
		return "Content-Transfer-Encoding: Quoted-Printable\r\n", out.String()
	}
	cut := d.IntN(len(content)) * (d.IntN(4) / 3)
	text := base64.StdEncoding.EncodeToString([]byte(content[:cut])) + base64.StdEncoding.EncodeToString([]byte(content[cut:]))
	for line := range slices.Chunk([]byte(text), 1+d.IntN(90)) {
		out.WriteString(string(line) + d.rarely("", " ", "!", "\x00") + "\r\n")
	}
	return "Content-Transfer-Encoding:" + d.rarely(" base64", "BASE64", " base64;", "\r\n base64", ` "base64"`) + "\r\n", out.String()
}

func (d disguiser) disposition(kind string) string {
	name := d.rarely(`filename="a.bin"`, "filename=my a.bin", "FILENAME = a.bin", "filename=a.bin; filename=b.bin", "filename*=utf-8''a.bin", `filename="a.bin`)
	return "Content-Disposition: " + kind + d.rarely("; ", ";", ";\r\n\t", " ") + name + "\r\n"
}

// multipart returns the value of Content-Type and the body around an entity.
func (d disguiser) multipart(kind, entity string) (contentType, body string) {
	boundary := d.oneOf("b", "----=_Part_") + fmt.Sprint(d.Uint32())
	parameter := d.rarely(`boundary="%s"`, "boundary=%s", "BOUNDARY = %s; x", `x=; boundary="%s"`, `boundary="%s"; boundary=other`)
	line := "\r\n--" + boundary + d.rarely("", " ", "\t") + "\r\n"
	body = line + "\r\nsome text" + line + entity + d.rarely("\r\n--"+boundary+"--\r\n", "\r\n")
	return "multipart/" + kind + "; " + fmt.Sprintf(parameter, boundary), body
}

func (d disguiser) upload(content string) string {
	kind, form := d.multipart("form-data", d.disposition("form-data; name=f")+"\r\n"+content)
	body, headers := d.compress(form)
	if d.sometimes() {
		body = d.chunks(body)
		headers = append(headers, [2]string{"Transfer-Encoding", "chunked"})
	} else {
		headers = append(headers, [2]string{"Content-Length", fmt.Sprint(len(body))})
	}
	head := "POST /upload HTTP/1.1\r\nHost: a\r\nContent-Type: " + kind + "\r\n"
	return head + d.headers(headers, "\r\n") + "\r\n" + body
}

func (d disguiser) mail(content string) string {
	header, body := d.encode(content)
	entity := d.disposition("attachment") + header + "\r\n" + body
	for range d.IntN(4) {
		if d.sometimes() {
			entity = "Content-Type: message/rfc822" + d.oneOf("", "; name=inner.eml") + "\r\n\r\nSubject: inner\r\n" + entity
			continue
		}
		kind, parts := d.multipart("mixed", entity)
		entity = "Content-Type: " + kind + "\r\n\r\n" + parts
	}
	if d.sometimes() {
		entity = strings.ReplaceAll(entity, "\r\n", "\n")
	}
	return "Subject: outer\r\n" + entity
}
