package storage

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"gopkg.in/ini.v1"
)

const (
	awsEndpoint     = "https://s3.amazonaws.com"
	dialTimeout     = 3 * time.Second
	requestTries    = 3 // longer outages are for Temporal to wait out
	idleConnections = 256
)

// newS3 follows the settings of AWS's own tools: the environment, and then the profile.
func newS3(options Options) (*s3, error) {
	profile, err := readProfile(ini.LoadOptions{})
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
	return &s3{
		host: endpoint.Host,
		options: minio.Options{
			Creds: keys, Secure: endpoint.Scheme == "https", Transport: transport, MaxRetries: requestTries,
			Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
		},
		dualStack: strings.Contains(endpoint.Host, ".dualstack.") ||
			strings.EqualFold(cmp.Or(os.Getenv("AWS_USE_DUALSTACK_ENDPOINT"), profile["use_dualstack_endpoint"]), "true"),
		partSize: singlePutLimit,
		regions:  map[string]string{},
		clients:  map[string]*minio.Core{},
	}, nil
}

// awsFile returns the path of one of AWS's two files, which a variable may give.
func awsFile(variable, name string) string {
	home, _ := os.UserHomeDir() // without one, there is no file
	return cmp.Or(os.Getenv(variable), filepath.Join(home, ".aws", name))
}

func profileName() string { return cmp.Or(os.Getenv("AWS_PROFILE"), "default") }

// readProfile returns the profile's settings in ~/.aws/config.
func readProfile(syntax ini.LoadOptions) (map[string]string, error) {
	sections := []string{"profile " + profileName()}
	if profileName() == "default" {
		sections = append(sections, "default")
	}
	return readSections(awsFile("AWS_CONFIG_FILE", "config"), syntax, sections...)
}

// readSections lets a later section override an earlier one. A file that is missing is empty.
func readSections(path string, syntax ini.LoadOptions, sections ...string) (map[string]string, error) {
	syntax.Loose = true
	syntax.AllowNestedValues = true
	file, err := ini.LoadSources(syntax, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	settings := map[string]string{}
	for _, section := range sections {
		maps.Copy(settings, file.Section(section).KeysHash())
	}
	return settings, nil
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
