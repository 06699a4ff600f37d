package x86_test

import (
	"bufio"
	"encoding/hex"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

func TestAgreesWithObjdump(t *testing.T) {
	if testing.Short() {
		t.Skip("disassembles several megabytes")
	}
	output := func(name string, args ...string) string {
		text, err := exec.Command(testenv.Program(t, name), args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(text))
	}
	for name, path := range map[string]string{
		"libc":      output("gcc", "-print-file-name=libc.so.6"),
		"libmvec":   output("gcc", "-print-file-name=libmvec.so.1"),
		"libcrypto": output("gcc", "-print-file-name=libcrypto.so.3"),
		"gofmt":     filepath.Join(output("go", "env", "GOROOT"), "bin", "gofmt"),
	} {
		t.Run(name, func(t *testing.T) {
			if !filepath.IsAbs(path) {
				testenv.Missing(t, "needs "+path)
			}
			compareWithObjdump(t, path)
		})
	}
}

type listed struct {
	addr uint64
	code []byte
	text string
}

func disassemble(t *testing.T, path string) (listing []listed) {
	text, err := exec.Command(testenv.Program(t, "objdump"), "-d", "-Mintel", "--insn-width=16", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(strings.NewReader(string(text))); lines.Scan(); {
		fields := strings.Split(lines.Text(), "\t")
		if len(fields) != 3 {
			continue
		}
		addr, _ := strconv.ParseUint(strings.Trim(fields[0], " :"), 16, 64)
		code, _ := hex.DecodeString(strings.ReplaceAll(fields[1], " ", ""))
		listing = append(listing, listed{addr, code, fields[2]})
	}
	return listing
}

// withoutData drops what lies near an instruction that objdump itself cannot read.
func withoutData(listing []listed) (code []listed) {
	const margin = 40
	resume := 0
	for i, line := range listing {
		last := line.text[strings.LastIndexByte(line.text, ' ')+1:]
		if strings.Contains(line.text, "bad") || strings.HasPrefix(line.text, ".byte") || strings.HasPrefix(last, "rex") {
			code = code[:len(code)-min(len(code), margin, max(0, i-resume))]
			resume = i + margin
		} else if i >= resume {
			code = append(code, line)
		}
	}
	return code
}

func compareWithObjdump(t *testing.T, path string) {
	listing := disassemble(t, path)
	code := withoutData(listing)
	failures := 0
	for _, line := range code {
		const fwait = 0x9b // objdump joins it to the x87 instruction that follows
		if len(line.code) > 1 && line.code[0] == fwait {
			line.code = line.code[1:]
		}
		in, err := x86.Decode(line.code, line.addr)
		if err != nil || int(in.Len) != len(line.code) || !operandAgrees(&in, line.text) {
			t.Errorf("%x: % x %s: got length %d, %d bytes at %v, error %v", line.addr, line.code, line.text, in.Len, in.Mem.Size, in.Mem, err)
			if failures++; failures == 20 {
				t.FailNow()
			}
		}
	}
	if len(code) < len(listing)*85/100 || len(code) < 10_000 {
		t.Errorf("compared only %d of %d instructions", len(code), len(listing))
	}
	t.Logf("%d instructions compared, %d set aside as data", len(code), len(listing)-len(code))
}

var (
	operandPattern = regexp.MustCompile(`(\w+) (?:PTR|BCST) (?:\w+:)?\[[^]]*?([-+]0x[0-9a-f]+)?\]`)
	sizes          = map[string]uint16{"BYTE": 1, "WORD": 2, "DWORD": 4, "QWORD": 8, "TBYTE": 10, "OWORD": 16, "XMMWORD": 16, "YMMWORD": 32, "ZMMWORD": 64}
)

func operandAgrees(in *x86.Inst, text string) bool {
	if in.Access == 0 || in.Flow == x86.Far {
		return true
	}
	operand := operandPattern.FindStringSubmatch(text)
	if operand == nil {
		return true
	}
	disp, _ := strconv.ParseInt(operand[2], 0, 64)
	return in.Mem.Size == sizes[operand[1]] && (in.Mem.Base == x86.RIP || in.Mem.Disp == disp)
}
