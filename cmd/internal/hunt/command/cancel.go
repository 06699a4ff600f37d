package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

func newCancelCommand(a *access) *cobra.Command {
	return &cobra.Command{
		Use:   "cancel HUNT",
		Short: "Stop a hunt, and keep its results so far",
		Args:  oneHunt,
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := a.status(cmd, args[0], false)
			switch {
			case err != nil || status.State == folder.Cancelled:
				return err
			case status.State.HasEnded():
				return fmt.Errorf("%s has already ended: it is %s", status.ID, status.State)
			}
			client, err := a.dial(cmd.Context())
			if err != nil {
				return err
			}
			defer client.Close()
			return client.Cancel(cmd.Context(), status.ID)
		},
	}
}
