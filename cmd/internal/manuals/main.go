//go:build manuals

// This program writes the manual pages and shell completions under a folder such as /usr/share.
// Its build tag keeps it out of go install ./cmd/....
package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt/command"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals FOLDER")
	}
	for _, root := range []*cobra.Command{cli.NewRootCommand(), command.NewRootCommand()} {
		if err := errors.Join(writeManuals(root, os.Args[1]), writeCompletions(root, os.Args[1])); err != nil {
			log.Fatal(err)
		}
	}
}

func writeManuals(root *cobra.Command, share string) error {
	folder := filepath.Join(share, "man", "man1")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	root.DisableAutoGenTag = true
	nameArguments(root)
	return doc.GenManTree(root, &doc.GenManHeader{Source: "Pinspot", Manual: "Pinspot Manual"}, folder)
}

// nameArguments has the pages show a flag's argument where they would show its default.
func nameArguments(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		argument, usage := pflag.UnquoteUsage(flag)
		if !slices.Contains([]string{"", "0", "0s", "[]", "false"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		flag.Usage, flag.DefValue = usage, cmp.Or(flag.NoOptDefVal, argument)
	})
	for _, sub := range cmd.Commands() {
		nameArguments(sub)
	}
}

func writeCompletions(root *cobra.Command, share string) error {
	for name, generate := range map[string]func(io.Writer) error{
		"bash-completion/completions/" + root.Name():         func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"fish/vendor_completions.d/" + root.Name() + ".fish": func(w io.Writer) error { return root.GenFishCompletion(w, true) },
		"zsh/vendor-completions/_" + root.Name():             root.GenZshCompletion,
	} {
		var script bytes.Buffer
		path := filepath.Join(share, name)
		if err := errors.Join(generate(&script), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, script.Bytes(), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
