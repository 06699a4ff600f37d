package storage

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

const (
	awsEndpoint     = "https://s3.amazonaws.com"
	dialTimeout     = 3 * time.Second
	requestTries    = 3 // longer outages are for Temporal to wait out
	idleConnections = 256
)

var errNoCredentials = errors.New("no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
	"fill in ~/.aws/credentials, or pass --instance-credentials or --no-sign-request")

// newS3 follows the settings of AWS's own tools: the environment, and then the profile.
func newS3(options Options) (*s3, error) {
	profile, err := readProfile()
	if err != nil {
		return nil, err
	}
	address := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile["endpoint_url"], awsEndpoint)
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, fmt.Errorf("the S3 endpoint %q is not of the form https://HOST[:PORT]", address)
	}
	transport, err := newTransport(cmp.Or(os.Getenv("AWS_CA_BUNDLE"), profile["ca_bundle"]))
	if err != nil {
		return nil, err
	}
	keys, err := findCredentials(options)
	if err != nil {
		return nil, err
	}
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", Transport: transport, MaxRetries: requestTries,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
	})
	return &s3{core}, err
}

func readProfile() (map[string]string, error) {
	home, _ := os.UserHomeDir() // without one, there is no file
	name := cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config"))
	file, err := ini.LoadSources(ini.LoadOptions{Loose: true, AllowNestedValues: true}, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	section := cmp.Or(os.Getenv("AWS_PROFILE"), "default")
	if section != "default" || !file.HasSection(section) {
		section = "profile " + section
	}
	return file.Section(section).KeysHash(), nil
}

func newTransport(caBundle string) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(true)
	if err != nil {
		return nil, err
	}
	transport.DialContext = (&net.Dialer{Timeout: dialTimeout}).DialContext
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	if caBundle == "" {
		return transport, nil
	}
	certificates, err := os.ReadFile(caBundle)
	if err != nil {
		return nil, fmt.Errorf("AWS's CA bundle: %w", err)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("AWS's CA bundle %s holds no certificate in PEM", caBundle)
	}
	return transport, nil
}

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
	for _, keys := range []*credentials.Credentials{credentials.NewEnvAWS(), credentials.NewFileAWSCredentials("", "")} {
		value, err := keys.GetWithContext(nil)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, fmt.Errorf("%w (%w)", errNoCredentials, err)
		case value.AccessKeyID != "":
			return keys, nil
		}
	}
	return nil, errNoCredentials
}
