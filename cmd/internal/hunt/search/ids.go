package search

import (
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

// largeCapture is the size from which a capture repays several threads. Smaller ones run side by side.
const largeCapture = 64 << 20

var captureName = regexp.MustCompile(`(?i)[._-](p?cap|pcapng|dmp)`)

// isNamedAsCapture marks a file that does not parse as a damaged capture, and not as something else. A hidden
// one is more likely what macOS or an editor has left beside a capture.
func isNamedAsCapture(file folder.Path) bool {
	name := path.Base(string(file))
	return captureName.MatchString(name) && !strings.HasPrefix(name, ".")
}

// idsEngine is 'pinspot ids --json' on each capture by itself. Its query is saved rules.
type idsEngine struct {
	small, large *ids.Engine
}

func openDetector(query io.Reader, manifest *folder.Manifest, options Options) (engine, error) {
	rules, err := ids.ReadRules(query)
	if err != nil {
		return nil, err
	}
	settings := DetectorOptions(manifest)
	settings.Backend = options.Backend.String()
	settings.Warn = options.Warn
	if manifest.ExecutableMiB > 0 {
		settings.Files, err = options.ExecutableHook(manifest.ExecutableMiB, options.Warn)
		if err != nil {
			return nil, err
		}
	}
	var e idsEngine
	e.small, err = ids.NewEngine(rules, settings)
	if err != nil {
		return nil, err
	}
	settings.Workers = options.Threads
	e.large, err = ids.NewEngine(rules, settings)
	if err != nil {
		return nil, errors.Join(err, e.small.Close())
	}
	return e, nil
}

// DetectorOptions returns the options that a manifest asks for, on one thread of the CPU.
func DetectorOptions(manifest *folder.Manifest) ids.Options {
	return ids.Options{Workers: 1, Backend: backend.CPU.String(), Midstream: manifest.Midstream, Log: manifest.Log}
}

func (idsEngine) hints() folder.Hints { return folder.Hints{} }

func (idsEngine) searchText(context.Context, folder.Path, []byte, io.Writer) (bool, error) {
	return false, nil
}

func (e idsEngine) Close() error { return errors.Join(e.small.Close(), e.large.Close()) }

func (e idsEngine) searchFile(ctx context.Context, file folder.File, content io.Reader, out io.Writer, _ *input.Ledger) (found findings, err error) {
	engine := e.small
	if file.Size >= largeCapture {
		engine = e.large
	}
	var line []byte
	stats, err := engine.ReadNamed(ctx, string(file.Path), content, func(event *ids.Event) error {
		line = event.AppendEVE(line[:0])
		_, err := out.Write(line)
		return err
	})
	found.blindSpots = blindSpots(stats)
	switch {
	case backend.IsCardError(err):
		return found, err
	case errors.Is(err, ids.ErrNotCapture) && !isNamedAsCapture(file.Path):
		return findings{passedOver: true}, nil
	case err != nil:
		return found, errors.New(strings.TrimPrefix(err.Error(), string(file.Path)+": "))
	case stats.Packets > 0 && stats.UnknownLink == stats.Packets:
		return found, errors.New("nothing was inspected: the link type is not supported")
	}
	return found, nil
}

func blindSpots(stats ids.Stats) folder.Counts {
	counts := folder.Counts{
		"malformed_packets": stats.Malformed, "packets_of_unknown_link_type": stats.UnknownLink,
		"flows_without_handshake": stats.NoHandshake, "stream_gaps": stats.Gaps,
		"executables_too_large": stats.FilesTooLarge, "executables_incomplete": stats.FilesIncomplete + stats.FilesDropped,
	}
	for limit, hits := range stats.Limits {
		counts["limit_"+limit] = hits
	}
	return counts
}
