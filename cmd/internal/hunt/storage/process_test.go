package storage

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// installProcess makes a profile with a command, and a program for it that counts its runs in a file.
func installProcess(t *testing.T, command, script string) {
	isolate(t)
	server := httptest.NewServer(http.HandlerFunc(echoSignature))
	t.Cleanup(server.Close)
	profile := fmt.Sprintf("[default]\r\nregion = here\r\nendpoint_url = %s\r\ncredential_process = %s\r\n", server.URL, command)
	err := errors.Join(os.Mkdir(".aws", 0o700), os.WriteFile(".aws/config", []byte(profile), 0o600),
		os.WriteFile("my keys", []byte("#!/bin/sh\necho >>runs\n"+script), 0o700), os.Symlink("my keys", "keys"))
	if err != nil {
		t.Fatal(err)
	}
}

func printKeys(more string) string {
	return `printf '{"Version":1,"AccessKeyId":"key%s","SecretAccessKey":"s"` + more + `}' "$1"`
}

func expiring(in time.Duration) string {
	return printKeys(`,"Expiration":"` + time.Now().Add(in).Format(time.RFC3339) + `"`)
}

func TestCredentialProcess(t *testing.T) {
	for _, c := range []struct{ command, script, want string }{
		{`./keys`, printKeys(""), "key in here"},
		{`"./my keys"`, printKeys(`,"Expiration":null`), "key in here"},
		{`"./my keys" "a#b;c"`, expiring(time.Hour), "keya#b;c in here"},
		{`./my\ keys '$HOME'`, printKeys(""), "key$HOME in here"},
		{`"./absent" secret`, "", "credential_process: fork/exec ./absent: no such file or directory"},
		{`"./keys`, "", "credential_process: a quote is not closed"},
		{`./keys secret`, "echo log in first >&2; exit 3", "credential_process: ./keys: exit status 3: log in first"},
		{`./keys`, "echo {}", "credential_process: ./keys printed no AccessKeyId or no SecretAccessKey"},
		{`./keys`, "echo secret", "credential_process: ./keys printed no credentials in JSON"},
		{`./keys`, expiring(-time.Hour), "credential_process: ./keys printed credentials that expired"},
	} {
		t.Run(c.command, func(t *testing.T) {
			installProcess(t, c.command, c.script)
			s := New(Options{})
			for range 3 {
				got, err := readText(t, s, Object{Location: "s3://bucket/key"})
				if err != nil {
					got = err.Error()
				}
				if !strings.HasPrefix(got, c.want) || strings.Contains(got, "secret") || IsLasting(err) {
					t.Fatal(got)
				}
			}
			if runs, _ := os.ReadFile("runs"); strings.HasSuffix(c.want, "in here") && len(runs) != 1 {
				t.Errorf("%d runs", len(runs))
			}
		})
	}
}

func TestCredentialsThatFailedOnceAreAskedForAgain(t *testing.T) {
	installProcess(t, "./keys", `[ $(wc -l <runs) -gt 1 ] && `+printKeys(""))
	s := New(Options{})
	_, first := readText(t, s, Object{Location: "s3://bucket/key"})
	_, second := readText(t, s, Object{Location: "s3://bucket/key"})
	if first == nil || second != nil {
		t.Error(first, second)
	}
}

func TestOnlyKeysWithAnExpirationExpire(t *testing.T) {
	for script, want := range map[string]bool{printKeys(""): false, expiring(time.Hour): true} {
		installProcess(t, "./keys", script)
		p := process{command: "./keys"}
		_, err := p.Retrieve()
		p.CurrentTime = func() time.Time { return time.Now().Add(time.Hour) }
		if err != nil || p.IsExpired() != want {
			t.Error(script, err)
		}
	}
}

// FuzzSplitWords quotes the words of any command, which must then give the same words.
func FuzzSplitWords(f *testing.F) {
	f.Add(`a  "b \"c\d" '' e\ f'g"'\`)
	f.Fuzz(func(t *testing.T, command string) {
		words, err := splitWords(command)
		if err != nil {
			return
		}
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, `'`+strings.ReplaceAll(word, `'`, `'\''`)+`'`)
		}
		again, err := splitWords(strings.Join(quoted, " "))
		if err != nil || !slices.Equal(again, words) {
			t.Errorf("%q, then %q: %v", words, again, err)
		}
		if !strings.ContainsAny(command, `"'\`) && !slices.Equal(words, strings.FieldsFunc(command, func(r rune) bool { return r == ' ' || r == '\t' })) {
			t.Errorf("%q", words)
		}
	})
}
