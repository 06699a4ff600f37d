package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/ids"
)

// evidenceFlags say what to keep of the traffic, and what to look up in it.
type evidenceFlags struct {
	indicators                 ids.IndicatorOptions
	filter, extract, alertPcap string

	recorded *os.File
}

func (f *evidenceFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.indicators.Feeds, "ioc", nil, "alert on the indicators in `FILE`, a feed or a directory of feeds")
	flags.StringArrayVar(&f.indicators.AllowLists, "ignore-ioc", nil, "let no indicator alert that `FILE` lists")
	flags.StringVar(&f.indicators.ValueColumn, "ioc-column", "", "the header or number of the `COLUMN` with the indicators")
	flags.StringVar(&f.indicators.LabelColumn, "label-column", "", "the header or number of the `COLUMN` with their labels")
	flags.StringVar(&f.filter, "filter", "", "inspect only the packets that pass this `EXPRESSION` of tcpdump")
	flags.StringVar(&f.extract, "extract", "", "store every file of the traffic in `DIR`, under its SHA-256")
	flags.StringVar(&f.alertPcap, "alert-pcap", "", "write the flows that alert to `FILE` as pcapng, with the alerts as comments")
}

// apply fills in the options. The folder of the logs may be empty.
func (f *evidenceFlags) apply(options *ids.Options, captures []string, logDir string, stderr io.Writer) (err error) {
	options.Filter = f.filter
	options.Extract = f.extract
	options.StateFolder = logDir
	options.Indicators, err = f.loadIndicators(stderr)
	if err != nil || f.alertPcap == "" {
		return err
	}
	if slices.ContainsFunc(captures, func(path string) bool { return isSameFile(path, f.alertPcap) }) {
		return errors.New("--alert-pcap would overwrite a capture that is to be read")
	}
	const likeTheLogs = 0o640
	f.recorded, err = os.OpenFile(f.alertPcap, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, likeTheLogs)
	options.AlertCapture = f.recorded
	return err
}

func isSameFile(first, second string) bool {
	a, errA := os.Stat(first)
	b, errB := os.Stat(second)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func (f *evidenceFlags) loadIndicators(stderr io.Writer) (*ids.Indicators, error) {
	if len(f.indicators.Feeds) == 0 && len(f.indicators.AllowLists) > 0 {
		return nil, errors.New("--ignore-ioc needs --ioc")
	}
	if len(f.indicators.Feeds) == 0 {
		return nil, nil
	}
	indicators, err := ids.LoadIndicators(f.indicators)
	if err != nil {
		return nil, err
	}
	for _, warning := range indicators.Warnings() {
		warnTo(stderr)(warning)
	}
	fmt.Fprintln(stderr, idsout.Count(indicators.Len(), "indicator"), "loaded")
	return indicators, nil
}

func (f *evidenceFlags) close() error {
	if f.recorded == nil {
		return nil
	}
	return f.recorded.Close()
}
