package findings

import (
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

// sign gives a finding what it takes to find the same loop in other files.
func (d *drawing) sign(finding *report.Finding, probe *profile.Probe) {
	scope := probe.Node.Scope
	if scope == nil {
		return
	}
	if scope.Graph.File != nil {
		finding.FileOffset = report.Hex(scope.Graph.File.Offset(scope.Header))
	}
	d.signer.Sign(finding, probe)
}
