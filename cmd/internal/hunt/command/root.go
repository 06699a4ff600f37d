// Package command is the pinspot-hunt command line.
package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/internal/safetext"
)

const (
	program          = "pinspot-hunt"
	defaultTaskQueue = "pinspot-hunt"
)

// Main runs the command that os.Args names and returns its exit status.
func Main() int { return cli.Execute(NewRootCommand()) }

// NewRootCommand returns the command pinspot-hunt.
func NewRootCommand() *cobra.Command {
	root := cli.NewProgram(program, "Spread scan and ids over an archive and many hosts, on Temporal")
	var a access
	a.register(root.PersistentFlags())
	root.AddCommand(newWorkerCommand(&a), newStartCommand(&a), newStatusCommand(&a), newResultsCommand(&a), newCancelCommand(&a))
	return root
}

// access is the flags that say how to reach Temporal and S3. Their names are those of the temporal
// and aws commands, and they override the same environment variables and files.
type access struct {
	source             envconfig.LoadClientConfigProfileOptions
	address, namespace string
	useTLS             bool
	tls                struct{ cert, key, ca, serverName string }
	s3                 storage.Options

	given func(name string) bool
}

func (a *access) register(flags *pflag.FlagSet) {
	flags.SortFlags, a.given = false, flags.Changed
	flags.StringVar(&a.address, "address", "", "Temporal's `HOST:PORT` (default $TEMPORAL_ADDRESS, or localhost:7233)")
	flags.StringVarP(&a.namespace, "namespace", "n", "", "Temporal's `NAMESPACE` (default $TEMPORAL_NAMESPACE, or default)")
	flags.StringVar(&a.source.ConfigFilePath, "config-file", "", "Temporal's TOML `FILE` of profiles")
	flags.StringVar(&a.source.ConfigFileProfile, "profile", "", "the `PROFILE` to take from it")
	flags.BoolVar(&a.useTLS, "tls", false, "reach Temporal over TLS, as an API key or any --tls-* flag implies")
	flags.StringVar(&a.tls.cert, "tls-cert-path", "", "the `FILE` with the client's certificate")
	flags.StringVar(&a.tls.key, "tls-key-path", "", "the `FILE` with the client's key")
	flags.StringVar(&a.tls.ca, "tls-ca-path", "", "the `FILE` with the server's certificate authority")
	flags.StringVar(&a.tls.serverName, "tls-server-name", "", "the `NAME` in the server's certificate")
	flags.BoolVar(&a.s3.InstanceCredentials, "instance-credentials", false, "take credentials for S3 from the instance's metadata service")
	flags.BoolVar(&a.s3.Anonymous, "no-sign-request", false, "reach S3 without credentials")
}

func (a *access) profile() (envconfig.ClientConfigProfile, error) {
	p, err := envconfig.LoadClientConfigProfile(a.source)
	p.Address, p.Namespace = cmp.Or(a.address, p.Address), cmp.Or(a.namespace, p.Namespace)
	if !a.given("tls") && cmp.Or(a.tls.cert, a.tls.key, a.tls.ca, a.tls.serverName) == "" {
		return p, err
	}
	p.TLS = cmp.Or(p.TLS, new(envconfig.ClientConfigTLS))
	p.TLS.Disabled, p.TLS.ServerName = a.given("tls") && !a.useTLS, cmp.Or(a.tls.serverName, p.TLS.ServerName)
	override := func(path *string, data *[]byte, flag string) {
		if flag != "" {
			*path, *data = flag, nil
		}
	}
	override(&p.TLS.ClientCertPath, &p.TLS.ClientCertData, a.tls.cert)
	override(&p.TLS.ClientKeyPath, &p.TLS.ClientKeyData, a.tls.key)
	override(&p.TLS.ServerCACertPath, &p.TLS.ServerCACertData, a.tls.ca)
	return p, err
}

// dial connects a command that has nothing to log.
func (a *access) dial(ctx context.Context) (*hunt.Client, error) {
	silent := slog.New(slog.DiscardHandler)
	return a.dialWithLogs(ctx, silent, silent)
}

func (a *access) dialWithLogs(ctx context.Context, own, sdk *slog.Logger) (*hunt.Client, error) {
	profile, err := a.profile()
	if err != nil {
		return nil, err
	}
	return hunt.Dial(ctx, profile, own, sdk)
}

func (a *access) storage() *storage.Storage { return storage.New(a.s3) }

func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, program+":", safetext.String(fmt.Sprintf(format, args...)))
}

func oneHunt(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one hunt, by the id that 'start' printed or by its folder (see '%s --help')", cmd.CommandPath())
	}
	return nil
}
