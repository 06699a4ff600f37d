//go:build linux

// Generate compiles each CUDA source named on the command line to PTX beside it, with NVRTC.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebitengine/purego"
)

// header is the only file that the sources include.
const header = "common.cuh"

func main() {
	log.SetFlags(0)
	directory := flag.String("nvrtc", "", "the folder that holds libnvrtc.so.12")
	flag.Parse()
	compiler, err := openNVRTC(*directory)
	if err != nil {
		log.Fatalf("%v\nrun .ci/install-nvrtc first", err)
	}
	for _, source := range flag.Args() {
		if err := compiler.compileFile(source); err != nil {
			log.Fatal(err)
		}
	}
}

type nvrtc struct {
	createProgram         func(program *uintptr, source, name string, headers int32, texts, names **byte) int32
	compileProgram        func(program uintptr, count int32, options **byte) int32
	logSize, ptxSize      func(program uintptr, size *uint64) int32
	programLog, ptxOutput func(program uintptr, text *byte) int32
}

func openNVRTC(directory string) (*nvrtc, error) {
	library, err := purego.Dlopen(filepath.Join(directory, "libnvrtc.so.12"), purego.RTLD_NOW)
	if err != nil {
		return nil, err
	}
	n := new(nvrtc)
	purego.RegisterLibFunc(&n.createProgram, library, "nvrtcCreateProgram")
	purego.RegisterLibFunc(&n.compileProgram, library, "nvrtcCompileProgram")
	purego.RegisterLibFunc(&n.logSize, library, "nvrtcGetProgramLogSize")
	purego.RegisterLibFunc(&n.programLog, library, "nvrtcGetProgramLog")
	purego.RegisterLibFunc(&n.ptxSize, library, "nvrtcGetPTXSize")
	purego.RegisterLibFunc(&n.ptxOutput, library, "nvrtcGetPTX")
	return n, nil
}

func (n *nvrtc) compileFile(path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	included, err := os.ReadFile(header)
	if err != nil {
		return err
	}
	var program uintptr
	if code := n.createProgram(&program, string(source), path, 1, cStrings(string(included)), cStrings(header)); code != 0 {
		return fmt.Errorf("%s: nvrtcCreateProgram: error %d", path, code)
	}
	options := []string{"--gpu-architecture=compute_70", "--std=c++17"}
	code := n.compileProgram(program, int32(len(options)), cStrings(options...))
	if messages := fetch(program, n.logSize, n.programLog); code != 0 || messages != "" {
		return fmt.Errorf("%s: nvrtcCompileProgram: status %d\n%s", path, code, messages)
	}
	ptx := "// Code generated from " + path + " by go generate. DO NOT EDIT.\n" + fetch(program, n.ptxSize, n.ptxOutput)
	return os.WriteFile(strings.TrimSuffix(path, ".cu")+".ptx", []byte(ptx), 0o644)
}

// fetch reads one of a program's texts. Both calls fail only on a bad handle.
func fetch(program uintptr, size func(uintptr, *uint64) int32, get func(uintptr, *byte) int32) string {
	var n uint64
	size(program, &n)
	text := make([]byte, n+1)
	get(program, &text[0])
	return strings.TrimRight(string(text), "\x00")
}

func cStrings(texts ...string) **byte {
	pointers := make([]*byte, len(texts))
	for i, text := range texts {
		pointers[i] = &[]byte(text + "\x00")[0]
	}
	return &pointers[0]
}
