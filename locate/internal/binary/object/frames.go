package object

import (
	"fmt"
	"strings"
)

// Frame is a place in the source. Parts that are not known are zero.
type Frame struct {
	Function string
	File     string
	Line     int
	// Instance tells apart the inlined copies of a function. It is zero for the real function.
	Instance uint64
}

// InLibrary reports whether the frame is in the source of a compiler or standard library, which a
// reader knows by the line that calls it.
func (f Frame) InLibrary() bool {
	return strings.HasPrefix(f.File, "/rustc/") || strings.HasPrefix(f.File, "/usr/include/") || strings.HasPrefix(f.File, "/usr/lib/")
}

// UserFrame returns the innermost of the frames that is not InLibrary, or else the outermost.
func UserFrame(frames []Frame) Frame {
	for len(frames) > 1 && frames[len(frames)-1].InLibrary() {
		frames = frames[:len(frames)-1]
	}
	return frames[len(frames)-1]
}

// Frames returns the source of the instruction at addr: first the function that holds it, then
// each function inlined there. All but the last have the line of the call. There is at least one.
func (f *File) Frames(addr uint64) (frames []Frame) {
	f.attempt("DWARF", func() (err error) {
		frames, err = f.dwarf().frames(addr)
		return err
	})
	if len(frames) == 0 {
		frames = make([]Frame, 1)
		f.attempt("Go line table", func() error {
			frames[0].File, frames[0].Line = f.goTable().line(addr)
			return nil
		})
	}
	frames[0].Function = f.FunctionName(addr)
	return frames
}

// FunctionName returns the readable name of the function that holds addr, or "".
func (f *File) FunctionName(addr uint64) string {
	if symbol, ok := f.SymbolAt(addr); ok && symbol.IsCode {
		return Readable(symbol.Name)
	}
	return ""
}

// Describe returns addr as a symbol and an offset, or "".
func (f *File) Describe(addr uint64) string {
	symbol, ok := f.SymbolAt(addr)
	switch {
	case !ok:
		return ""
	case addr == symbol.Start:
		return Readable(symbol.Name)
	}
	return fmt.Sprintf("%s+%#x", Readable(symbol.Name), addr-symbol.Start)
}
