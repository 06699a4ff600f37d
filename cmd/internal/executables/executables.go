// Package executables links the two engines: it hands the programs that ids sees on the wire to the
// static analysis of locate, and turns its findings into alerts.
package executables

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate"
)

// priority ranks the mere shape of an attack below one that runs.
const priority = 2

// Hook returns the detector's hook for files of up to maxMiB, or nil if that is 0. It tells warn of
// each file that was not judged whole.
func Hook(maxMiB int, warn func(error)) (*ids.FileHook, error) {
	if maxMiB == 0 {
		return nil, nil
	}
	if err := checkSize(maxMiB); err != nil {
		return nil, err
	}
	return &ids.FileHook{
		Wants:   locate.IsExecutable,
		MaxSize: maxMiB << 20,
		Inspect: func(_ context.Context, file *ids.File) []ids.Alert {
			alerts, err := inspect(file.Data, file.Name)
			if err != nil {
				warn(fmt.Errorf("an ELF file from %v was not judged in full: %s", file.Event.Source, safetext.String(err.Error())))
			}
			return alerts
		},
	}, nil
}

// inspect returns the alerts that it could raise, also beside an error.
func inspect(content []byte, name string) (alerts []ids.Alert, err error) {
	report, err := locate.Inspect(bytes.NewReader(content), name)
	if report == nil {
		return nil, err
	}
	if err == nil && report.Partial {
		err = errors.New(name + ": " + report.PartialReason)
	}
	for i := range report.Findings {
		alert, alertErr := alertOf(&report.Findings[i])
		if alertErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, alertErr))
			continue
		}
		alerts = append(alerts, alert)
	}
	return alerts, err
}

func alertOf(f *locate.Finding) (ids.Alert, error) {
	sid, ok := f.FileSID()
	if !ok {
		return ids.Alert{}, fmt.Errorf("%s in %s has no signature id", f.Title(), f.Where())
	}
	alert := ids.Alert{
		SID:      sid,
		Rev:      1,
		Priority: priority,
		Category: "Cache side-channel attack",
		Message:  "PINSPOT executable with the shape of " + f.Title(),
		Metadata: map[string][]string{"kind": {f.Kind}, "function": {f.Function}, "address": {f.Address.String()}},
		Buffer:   "file.data",
		Offset:   int64(f.FileOffset),
		Excerpt:  fmt.Sprintf("the loop at %v in %s", f.Address, f.Function),
	}
	if f.Line > 0 {
		alert.Metadata["source"] = []string{f.File + ":" + strconv.Itoa(f.Line)}
	}
	if len(f.Signature) > 0 {
		alert.Metadata["signature"] = []string{fmt.Sprintf("%x", []byte(f.Signature))}
	}
	return alert, nil
}
