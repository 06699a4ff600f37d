package storage

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

var errNoCredentials = errors.New("no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
	"fill in ~/.aws/credentials, or pass --instance-credentials or --no-sign-request")

// findCredentials does not use the library's chain, which hides why a source failed and then goes
// on without signing.
func findCredentials(options Options) (*credentials.Credentials, error) {
	switch {
	case options.Anonymous:
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
	case options.InstanceCredentials:
		return credentials.New(&credentials.IAM{
			Endpoint: os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"),
			Client:   &http.Client{Timeout: dialTimeout, Transport: new(http.Transport)}, // never through a proxy
		}), nil
	}
	keys := credentials.NewEnvAWS()
	if value, err := keys.GetWithContext(nil); err == nil && value.AccessKeyID != "" {
		return keys, nil
	}
	return profileCredentials()
}

func profileCredentials() (*credentials.Credentials, error) {
	command, err := credentialProcess()
	if err != nil {
		return nil, err
	}
	if command != "" {
		keys := credentials.New(&process{command: command})
		_, err := keys.GetWithContext(nil)
		return keys, err
	}
	keys := credentials.NewFileAWSCredentials("", "")
	value, err := keys.GetWithContext(nil)
	switch {
	case err != nil && !os.IsNotExist(err): // which, unlike errors.Is, holds only for the two files themselves
		return nil, fmt.Errorf("%w (%w)", errNoCredentials, err)
	case value.AccessKeyID == "":
		return nil, errNoCredentials
	}
	return keys, nil
}

// credentialProcess returns the profile's command, unless its keys or its single sign-on come first.
func credentialProcess() (string, error) {
	verbatim := ini.LoadOptions{PreserveSurroundedQuote: true, IgnoreInlineComment: true}
	profile, err := readProfile(verbatim)
	if err != nil {
		return "", err
	}
	secrets, err := readSections(awsFile("AWS_SHARED_CREDENTIALS_FILE", "credentials"), verbatim, profileName())
	if err != nil {
		return "", err
	}
	maps.Copy(profile, secrets)
	if profile["aws_access_key_id"] != "" || profile["sso_role_name"] != "" {
		return "", nil
	}
	return profile["credential_process"], nil
}
