package storage

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// isolate replaces all of AWS's settings, and returns how often its own metadata service is asked.
func isolate(t *testing.T) *atomic.Int32 {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(home)
	var asked atomic.Int32
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1); !strings.HasSuffix(r.URL.Path, "/role") {
			fmt.Fprint(w, "role") // the token, and the list of roles
			return
		}
		fmt.Fprintf(w, `{"Code":"Success","AccessKeyId":"instance","SecretAccessKey":"s","Expiration":%q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	}))
	t.Cleanup(metadata.Close)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	return &asked
}

// echoSignature is an S3 in which every object holds the key and the region that asked for it.
func echoSignature(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
	if _, scope, signed := strings.Cut(r.Header.Get("Authorization"), "Credential="); signed {
		parts := strings.Split(scope, "/")
		fmt.Fprint(w, parts[0], " in ", parts[2])
	} else {
		fmt.Fprint(w, "nobody")
	}
}

func TestSettingsAreThoseOfAWS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(echoSignature))
	defer server.Close()
	files := map[string]string{
		"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		"keys":   "[default]\naws_access_key_id = file\naws_secret_access_key = s\n[soc]\r\naws_access_key_id=soc\r\naws_secret_access_key=s\r\n",
		"config": fmt.Sprintf("[default]\nregion = eu-west-1\nendpoint_url = %s\nca_bundle = ca.pem\ns3 =\n  max_concurrent_requests = 4\n"+
			"[profile soc]\nregion = ap-south-1\nendpoint_url = %[1]s\nca_bundle = ca.pem\n", server.URL),
	}
	const keys, file = "AWS_ACCESS_KEY_ID=env AWS_SECRET_ACCESS_KEY=s ", "AWS_SHARED_CREDENTIALS_FILE=keys "
	for _, c := range []struct {
		env     string
		options Options
		want    string
	}{
		{env: file, want: "file in eu-west-1"},
		{env: file + "AWS_PROFILE=soc", want: "soc in ap-south-1"},
		{env: file + keys + "AWS_REGION=us-west-2 AWS_DEFAULT_REGION=other", want: "env in us-west-2"},
		{env: keys + "AWS_ENDPOINT_URL=ftp://127.0.0.1 AWS_ENDPOINT_URL_S3=" + server.URL, want: "env in eu-west-1"},
		{env: keys + "AWS_ENDPOINT_URL=127.0.0.1:1", want: `the S3 endpoint "127.0.0.1:1" is not of the form`},
		{env: keys + "AWS_CA_BUNDLE=keys", want: "AWS's CA bundle keys holds no certificate"},
		{want: "no credentials for S3"},
		{options: Options{Anonymous: true}, want: "nobody"},
		{options: Options{InstanceCredentials: true}, want: "instance in eu-west-1"},
	} {
		t.Run(c.want, func(t *testing.T) {
			asked := isolate(t)
			for name, content := range files {
				if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			for variable := range strings.FieldsSeq("AWS_CONFIG_FILE=config " + c.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			var got []byte
			object, err := New(c.options).Preload(t.Context(), "s3://bucket/key")()
			if err == nil {
				got, err = io.ReadAll(object)
			}
			if err != nil {
				got = []byte(err.Error())
			}
			if !strings.HasPrefix(string(got), c.want) || (asked.Load() > 0) != c.options.InstanceCredentials {
				t.Errorf("got %q, after %d requests for metadata", got, asked.Load())
			}
		})
	}
}
