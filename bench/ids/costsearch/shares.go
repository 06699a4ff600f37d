package main

import (
	"encoding/binary"
)

func sharesSeeds() []target {
	return []target{
		{"smb", shares()},
	}
}

func shares() []script {
	const create, write, headerSize = 5, 9, 64
	command := func(kind byte, body []byte, data piece) piece {
		header := append([]byte("\xfeSMB"), make([]byte, headerSize-4)...)
		header[12] = kind
		return wrap("size4", text(string(header)+string(body)), data)
	}
	writing := func(offset, file string) piece {
		body := make([]byte, 48)
		binary.LittleEndian.PutUint16(body[2:], headerSize+48)
		body[4] = 4
		copy(body[8:], offset)
		copy(body[16:], file)
		return command(write, body, text("data"))
	}
	opening := make([]byte, 56)
	opening[44], opening[46] = headerSize+56, 200
	return []script{
		talk(445, several(200, writing("", counter))),
		talk(445, several(200, writing("\xf0\x8f\x01", counter))),
		talk(445, several(50, command(create, opening, repeat(100, "a\x00"))), several(50, command(create, make([]byte, 88), text("")))),
	}
}
