package storage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	// processTimeout leaves a person the time to touch a security key.
	processTimeout = 2 * time.Minute
	// pipeTimeout is how long an agent that the process leaves behind may keep its output open.
	pipeTimeout = time.Second
)

// process provides the credentials that a profile's credential_process prints. The library's own
// provider takes no quotes, and runs a process for each request unless its keys expire.
type process struct {
	credentials.Expiry
	command   string
	isLasting bool
}

// processOutput is what AWS specifies.
type processOutput struct {
	Version         int
	AccessKeyID     string `json:"AccessKeyId"`
	SecretAccessKey string
	SessionToken    string
	Expiration      time.Time
}

func (p *process) IsExpired() bool { return !p.isLasting && p.Expiry.IsExpired() }

func (p *process) Retrieve() (credentials.Value, error) { return p.RetrieveWithCredContext(nil) }

func (p *process) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	output, err := runProcess(p.command)
	if err != nil {
		return credentials.Value{}, errors.New("credential_process: " + err.Error()) // a missing program is no missing object
	}
	p.isLasting = output.Expiration.IsZero()
	p.SetExpiration(output.Expiration, credentials.DefaultExpiryWindow)
	return credentials.Value{
		AccessKeyID: output.AccessKeyID, SecretAccessKey: output.SecretAccessKey, SessionToken: output.SessionToken,
		Expiration: output.Expiration, SignerType: credentials.SignatureV4,
	}, nil
}

// runProcess puts neither the arguments nor the output in an error, since they may hold secrets.
func runProcess(command string) (processOutput, error) {
	words, err := splitWords(command)
	if err != nil {
		return processOutput{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), processTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.WaitDelay = pipeTimeout
	text, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return processOutput{}, fmt.Errorf("%s: %w: %s", words[0], err, bytes.TrimSpace(exit.Stderr))
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return processOutput{}, err
	}
	var output processOutput
	err = json.Unmarshal(text, &output)
	switch {
	case err != nil:
		return output, fmt.Errorf("%s printed no credentials in JSON: %w", words[0], err)
	case output.Version > 1:
		return output, fmt.Errorf("%s printed version %d, and only 1 is known", words[0], output.Version)
	case output.AccessKeyID == "" || output.SecretAccessKey == "":
		return output, fmt.Errorf("%s printed no AccessKeyId or no SecretAccessKey", words[0])
	case !output.Expiration.IsZero() && time.Now().After(output.Expiration):
		return output, fmt.Errorf("%s printed credentials that expired at %v", words[0], output.Expiration)
	}
	return output, nil
}

// splitWords cuts a command as a shell would, but expands nothing. It returns at least one word.
func splitWords(command string) (words []string, err error) {
	var word []byte // nil between words, and empty after ""
	var quote byte
	for i := 0; i < len(command); i++ {
		c := command[i]
		switch {
		case c == '\\' && i+1 < len(command) && isEscapable(command[i+1], quote):
			i++
			word = append(word, command[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
			if word == nil {
				word = []byte{}
			}
		case quote != 0 || c != ' ' && c != '\t':
			word = append(word, c)
		case word != nil:
			words = append(words, string(word))
			word = nil
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	switch {
	case quote != 0:
		return nil, errors.New("a quote is not closed")
	case len(words) == 0:
		return nil, errors.New("no program is named")
	}
	return words, nil
}

func isEscapable(c, quote byte) bool {
	return quote == 0 || quote == '"' && (c == '"' || c == '\\')
}
