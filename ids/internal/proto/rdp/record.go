package rdp

import (
	"bytes"
	"cmp"
	"net/netip"
	"unicode/utf16"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A record has what Suricata's schema has keys for.
type record struct {
	Number   uint64   `json:"tx_id"` // from 1
	Step     string   `json:"event_type"`
	Cookie   string   `json:"cookie,omitempty"`
	Client   *client  `json:"client,omitempty"`
	Channels []string `json:"channels,omitempty"`
}

type client struct {
	Version      string   `json:"version"`
	Width        uint16   `json:"desktop_width"`
	Height       uint16   `json:"desktop_height"`
	ColorDepth   uint16   `json:"color_depth,omitempty"`
	Layout       string   `json:"keyboard_layout"`
	Build        string   `json:"build"`
	Name         string   `json:"client_name,omitempty"`
	Keyboard     string   `json:"keyboard_type,omitempty"`
	FunctionKeys uint32   `json:"function_keys,omitempty"`
	Product      *uint16  `json:"product_id,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	ID           string   `json:"id,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	r := &record{Number: view.Tx.ID + 1, Step: view.Fields.Text(stepBuffer, dir)}
	message := view.Fields.Get(messageBuffer, dir)
	switch r.Step {
	case initialRequest:
		if cookie, ok := bytes.CutPrefix(message, []byte("Cookie: mstshash=")); ok {
			cookie, _, _ = bytes.Cut(cookie, []byte("\r\n"))
			r.Cookie = app.Text(cookie)
		}
	case connectRequest:
		r.addSettings(message)
	}
	return r
}

// addSettings reads the blocks that follow the client's key of H.221, deep in the message.
func (r *record) addSettings(message []byte) {
	const clientKey, longSize = "Duca", 0x80
	const coreBlock, networkBlock, blockHeaderSize = 0xc001, 0xc003, 4
	_, data, _ := bytes.Cut(message, []byte(clientKey))
	blocks := wire.Little(data)
	if blocks.Uint8()&longSize != 0 {
		blocks.Skip(1)
	}
	for blocks.Len() > 0 {
		kind := blocks.Uint16()
		block := blocks.Part(int(blocks.Uint16()) - blockHeaderSize)
		switch {
		case kind == coreBlock && r.Client == nil:
			r.Client = readClient(&block)
		case kind == networkBlock:
			r.addChannels(&block)
		}
	}
}

func (r *record) addChannels(block *wire.Reader) {
	const nameSize, optionsSize = 8, 4
	for count := block.Uint32(); count > 0 && block.Len() >= nameSize+optionsSize; count-- {
		name, _, _ := bytes.Cut(block.Bytes(nameSize), []byte{0})
		block.Skip(optionsSize)
		r.Channels = append(r.Channels, app.Text(name))
	}
}

// colorDepths has the bits of a pixel, by the two older codes for them.
var colorDepths = map[uint16]uint16{0xca00: 4, 0xca01: 8, 0xca02: 15, 0xca03: 16, 0xca04: 24}

// readClient reads section 2.2.1.3.2 of the specification.
func readClient(block *wire.Reader) *client {
	const unknown, nameSize, fileNameSize = "unknown", 32, 64
	c := &client{Version: cmp.Or(versionNames[block.Uint32()], unknown)}
	c.Width = block.Uint16()
	c.Height = block.Uint16()
	c.ColorDepth = colorDepths[block.Uint16()]
	block.Uint16() // the secure access sequence
	c.Layout = cmp.Or(layoutNames[block.Uint32()], unknown)
	c.Build = cmp.Or(buildNames[block.Uint32()], unknown)
	c.Name = readText(block.Part(nameSize))
	c.Keyboard = keyboardNames[block.Uint32()]
	block.Uint32() // its subtype
	c.FunctionKeys = block.Uint32()
	block.Skip(fileNameSize) // of the input method
	if !block.OK() {
		return nil
	}
	c.readOptional(block)
	return c
}

// readOptional reads the fields that later versions added. The block may end after any.
func (c *client) readOptional(block *wire.Reader) {
	const idSize = 64
	c.ColorDepth = cmp.Or(colorDepths[block.Uint16()], c.ColorDepth)
	if product := block.Uint16(); block.OK() {
		c.Product = &product
	}
	block.Uint32() // a serial number
	c.ColorDepth = cmp.Or(block.Uint16(), c.ColorDepth)
	block.Uint16() // the depths that it supports
	capabilities := block.Uint16()
	for bit, name := range capabilityNames {
		if name != "" && capabilities&(1<<bit) != 0 {
			c.Capabilities = append(c.Capabilities, name)
		}
	}
	c.ID = readText(block.Part(idSize))
}

// readText reads UTF-16 up to a zero.
func readText(r wire.Reader) string {
	var units []uint16
	for unit := r.Uint16(); unit != 0; unit = r.Uint16() {
		units = append(units, unit)
	}
	return app.Text([]byte(string(utf16.Decode(units))))
}

// Subject returns the user that the cookie names, or the client's computer.
func (r *record) Subject(netip.Addr) string {
	if r.Client != nil {
		return r.Client.Name
	}
	return r.Cookie
}
