package dcerpc_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
)

func TestProbe(t *testing.T) {
	const bind = "\x05\x00\x0b\x03\x10\x00\x00\x00"
	prototest.Probes(t, proto.Table.ProbeStream, 135, map[string]string{
		bind: "dcerpc", bind[:7]: "unknown", "\x05\x01" + bind[2:]: "failed", "\x05\x00\x14" + bind[3:]: "failed",
	})
}
