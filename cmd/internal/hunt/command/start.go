package command

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/hunt"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

const (
	storeVariable           = "PINSPOT_HUNT_STORE"
	defaultShardSize        = "2GiB"   // which takes some twenty times the CPU that Temporal spends on it
	defaultS3ShardSize      = "512MiB" // a shard has one connection, and that is slower than a core
	defaultShardFiles       = 1000
	defaultHeartbeatTimeout = 30 * time.Second
)

var (
	validID   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
	anyScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+]*://`)
)

// startFlags are what both kinds of hunt take.
type startFlags struct {
	order            hunt.Order
	store, shardSize string
	wait             bool
}

// A compiler checks what a hunt is to search for, and returns what writes it.
type compiler func(warn func(error)) (query func(io.Writer) error, err error)

func newStartCommand(a *access) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start (scan | ids)",
		Short: "Start a hunt",
		Long: `Start a hunt and print its id. An archive is a file, a directory or s3://BUCKET/PREFIX. The hunt
keeps its patterns or rules, and all that it finds, in the folder STORE/ID.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to run: 'start scan' or 'start ids'")
		},
	}
	cmd.AddCommand(newStartScanCommand(a), newStartDetectCommand(a))
	return cmd
}

func (f *startFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	m := &f.order.Manifest
	glob := func(ignoreCase bool) func(string) error {
		return func(pattern string) error {
			m.Globs = append(m.Globs, folder.Glob{Pattern: pattern, IgnoreCase: ignoreCase})
			_, err := search.CompileGlobs(m.Globs)
			return err
		}
	}
	flags.FuncP("glob", "g", "take only files that match `GLOB`, or with ! those that do not", glob(false))
	flags.Func("iglob", "like --glob, ignoring the case of `GLOB`", glob(true))
	flags.StringVar(&f.store, "store", os.Getenv(storeVariable), "keep the hunt in this `DIRECTORY` or s3:// prefix; $"+storeVariable+" gives the default")
	flags.StringVar(&m.ID, "id", "", "name the hunt `ID` (default: its kind and time)")
	flags.BoolVar(&f.wait, "wait", false, "show progress until the hunt ends, and exit with 2 unless it is complete")
	flags.StringVarP(&f.order.TaskQueue, "task-queue", "t", defaultTaskQueue, "give the hunt to the workers of this `QUEUE`")
	flags.StringVar(&f.shardSize, "shard-size", "", "put at most `SIZE` in a shard, unless a file must stay whole (default "+
		defaultShardSize+", or "+defaultS3ShardSize+" on S3)")
	flags.IntVar(&m.ShardFiles, "shard-files", defaultShardFiles, "put at most `N` files in a shard")
	flags.DurationVar(&f.order.HeartbeatTimeout, "heartbeat-timeout", defaultHeartbeatTimeout, "move a shard whose worker is silent for this `TIME`")
}

func (f *startFlags) start(cmd *cobra.Command, a *access, archives []string, compile compiler) (err error) {
	ctx, stderr := cmd.Context(), cmd.ErrOrStderr()
	if err := f.completeOrder(archives); err != nil {
		return err
	}
	if f.order.Query, err = compile(func(err error) { say(stderr, "warning: %v", err) }); err != nil {
		return err
	}
	client, err := a.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.Start(ctx, a.storage(), f.order); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), f.order.Manifest.ID); err != nil {
		return err
	}
	if found, err := client.HasWorkers(ctx, f.order.TaskQueue); err == nil && !found {
		say(stderr, "warning: the task queue %s has no worker yet: run '%s worker'", f.order.TaskQueue, program)
	}
	if !f.wait {
		return nil
	}
	status, err := await(ctx, client, f.order.Manifest.ID, stderr)
	if err != nil {
		return err
	}
	printStatus(stderr, status)
	return exitOf(status.State)
}

func (f *startFlags) completeOrder(archives []string) error {
	m := &f.order.Manifest
	if m.Started = time.Now().UTC(); m.ID == "" {
		m.ID = fmt.Sprintf("%s-%s-%s", m.Kind, m.Started.Format("20060102-150405"), strings.ToLower(rand.Text()[:4]))
	}
	switch {
	case len(archives) == 0:
		return errors.New("name the archive: a directory, or s3://BUCKET/PREFIX")
	case f.store == "":
		return errors.New("say where the results go, with --store DIRECTORY or --store s3://BUCKET/PREFIX")
	case !validID.MatchString(m.ID):
		return fmt.Errorf("the id %q must be up to 100 letters, digits, dots, dashes and underscores", m.ID)
	case f.order.HeartbeatTimeout < time.Second:
		return errors.New("--heartbeat-timeout must be at least 1s")
	}
	for _, location := range append(archives, f.store) {
		if location == "" || anyScheme.MatchString(location) && !storage.IsS3(location) {
			return fmt.Errorf("%q is neither a path nor s3://BUCKET/PREFIX", location)
		}
	}
	for _, archive := range archives {
		m.Archives = append(m.Archives, folder.Path(archive))
	}
	if f.shardSize == "" && slices.ContainsFunc(archives, storage.IsS3) {
		f.shardSize = defaultS3ShardSize
	}
	size, err := humanize.ParseBytes(cmp.Or(f.shardSize, defaultShardSize))
	if err != nil {
		return fmt.Errorf("--shard-size %q is not a size such as 256MiB", f.shardSize)
	}
	directory, err := os.Getwd()
	if err != nil {
		return err
	}
	m.ShardBytes, m.Directory = int64(size), folder.Path(directory)
	f.order.Location = m.Locate(folder.Path(strings.TrimSuffix(f.store, "/") + "/" + m.ID))
	return m.Validate()
}
