package ids

import (
	"fmt"
	"path/filepath"

	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/filestore"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// pickedFolder is where rules store files under the folder of the logs, as in Suricata.
const pickedFolder = "filestore"

func (o *Options) chooseEvidence(inner *engine.Options) error {
	inner.Details = eve.Details{Payload: o.AlertPayload, Packet: o.AlertPacket, HidesMatch: !inner.Settings.IsOn(setting.LogMatch)}
	inner.AlertCapture = o.AlertCapture
	if o.Indicators != nil {
		inner.Indicators = o.Indicators.list
	}
	quota := inner.Settings.Of(setting.FileQuota)
	switch {
	case o.Extract != "":
		inner.FileFolder = filestore.New(o.Extract, quota, false)
		inner.StoresAll = true
		if err := inner.FileFolder.Open(); err != nil {
			return fmt.Errorf("cannot extract files: %w", err)
		}
	case o.StateFolder != "":
		inner.FileFolder = filestore.New(filepath.Join(o.StateFolder, pickedFolder), quota, true)
	}
	return nil
}
