package command

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/executables"
	"github.com/pinspot/pinspot/cmd/internal/hunt"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/match"
)

func newWorkerCommand(a *access) *cobra.Command {
	options := hunt.WorkerOptions{Search: search.Options{ExecutableHook: executables.Hook}}
	var threads, shards uint16
	var verbose bool
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Search the shards of hunts on this host",
		Long: `Search the shards of hunts until interrupted. Run one worker on each host. It must reach each
archive and each store at the same location as 'start' does.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if threads > 0 {
				runtime.GOMAXPROCS(int(threads)) // which shares the threads out among the shards
			}
			options.Search.Threads = runtime.GOMAXPROCS(0)
			options.Shards = cmp.Or(int(shards), options.Search.Threads+1) // one more fills the gaps between them
			if err := tryBackend(options.Search.Backend); err != nil {
				return err
			}
			logger := func(level slog.Level) *slog.Logger {
				if verbose {
					level -= slog.LevelInfo - slog.LevelDebug
				}
				return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			client, err := a.dialWithLogs(ctx, logger(slog.LevelInfo), logger(slog.LevelWarn))
			if err != nil {
				return err
			}
			defer client.Close()
			return client.Work(ctx, a.storage(), options)
		},
	}
	flags := cmd.Flags()
	flags.Uint16VarP(&threads, "threads", "j", 0, "use `N` threads (default: one a core)")
	flags.Uint16Var(&shards, "shards", 0, "work on `N` shards at once (default: one more than the threads)")
	flags.Var(&options.Search.Backend, "backend", "where to match: auto, cpu or gpu")
	flags.StringVarP(&options.TaskQueue, "task-queue", "t", defaultTaskQueue, "take the hunts of this `QUEUE`")
	flags.BoolVarP(&verbose, "verbose", "v", false, "log each shard")
	return cmd
}

// tryBackend refuses --backend gpu without a card now, and not at every shard.
func tryBackend(kind backend.Kind) error {
	matcher, err := match.Compile([]match.Pattern{{Bytes: []byte(program)}})
	if err != nil {
		return err
	}
	b := backend.Open(backend.Options{Kind: kind})
	scanner, err := b.Prepare(matcher)
	if err == nil {
		err = scanner.Close()
	}
	return errors.Join(err, b.Close())
}
