// Package executables links the two engines: it hands the programs that ids sees on the wire to the
// static analysis of locate, and turns its findings into alerts.
package executables

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"unicode"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate"
)

const (
	// The mere shape of an attack ranks below one that runs, and one with an innocent reading lower still.
	priority, doubtfulPriority = 2, 3
	// maxExpansion is how many of the largest files' worth one file may unpack to, over all its layers.
	maxExpansion = 4
)

// Hook returns the detector's hook for files of up to maxMiB, or nil if that is 0. It tells warn of
// each file that was not judged whole.
func Hook(maxMiB int, warn func(error)) (*ids.FileHook, error) {
	if maxMiB == 0 {
		return nil, nil
	}
	if err := checkSize(maxMiB); err != nil {
		return nil, err
	}
	inspector := locate.Inspector{MaxUnpacked: maxExpansion * int64(maxMiB) << 20}
	return &ids.FileHook{
		Wants:   mayHoldProgram,
		MaxSize: maxMiB << 20,
		Inspect: func(ctx context.Context, file *ids.File) []ids.Alert {
			// The end of a run waits for its last files.
			alerts, err := inspect(context.WithoutCancel(ctx), inspector, file.Data, file.Name)
			if err != nil {
				warn(fmt.Errorf("a file from %v was not judged in full: %s", file.Event.Source, safetext.String(err.Error())))
			}
			return alerts
		},
	}, nil
}

// mayHoldProgram picks the files that are worth keeping whole: programs, scripts and what is packed.
func mayHoldProgram(head []byte) bool {
	return locate.IsExecutable(head) || bytes.HasPrefix(head, []byte("#!")) || input.Identify(head) != nil || mayBeTar(head)
}

// mayBeTar looks for a name padded with zeros, since tar's magic lies beyond the head.
func mayBeTar(head []byte) bool {
	name, padding, isEnded := bytes.Cut(head, []byte{0})
	isText := len(name) > 0 && !bytes.ContainsFunc(name, unicode.IsControl)
	return isEnded && isText && len(bytes.Trim(padding, "\x00")) == 0
}

// inspect returns the alerts that it could raise, also beside an error.
func inspect(ctx context.Context, inspector locate.Inspector, content []byte, name string) (alerts []ids.Alert, err error) {
	report, err := inspector.Inspect(ctx, bytes.NewReader(content), name)
	switch {
	case errors.Is(err, locate.ErrNotELF):
		return nil, nil
	case report == nil:
		return nil, err
	case report.Partial:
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
	if f.Container != "" {
		alert.Metadata["object"] = []string{f.Object}
		alert.Offset = 0 // the loop's is in the object, and not in the file
	}
	if f.Member != "" {
		alert.Metadata["member"] = []string{f.Member}
		alert.Offset = 0
	}
	if f.InnocentReading != "" {
		alert.Priority = doubtfulPriority
		alert.Metadata["innocent_reading"] = []string{f.InnocentReading}
	}
	if f.Line > 0 {
		alert.Metadata["source"] = []string{f.File + ":" + strconv.Itoa(f.Line)}
	}
	if len(f.Signature) > 0 {
		alert.Metadata["signature"] = []string{fmt.Sprintf("%x", []byte(f.Signature))}
	}
	return alert, nil
}
