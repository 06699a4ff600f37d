package storage

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

// mockS3 answers every request within the process, whatever host it names.
type mockS3 func(http.ResponseWriter, *http.Request)

func (handle mockS3) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
	handle(w, r)
	response := w.Result()
	response.Request = r
	return response, nil
}

func connect(t *testing.T, env string, handle mockS3) *Storage {
	isolate(t)
	for variable := range strings.FieldsSeq("AWS_ACCESS_KEY_ID=key AWS_SECRET_ACCESS_KEY=s AWS_REGION=us-west-2 " + env) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	s := New(Options{})
	if _, err := s.mediumOf(s3Scheme); err != nil {
		t.Fatal(err)
	}
	s.s3.options.Transport = handle
	return s
}

func refuse(w http.ResponseWriter, status int, code, more string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>Refused.</Message>%s</Error>", code, more)
}

func putText(t *testing.T, s *Storage, location, text string) error {
	return s.Put(t.Context(), location, io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
}

func readText(t *testing.T, s *Storage, object Object) (string, error) {
	body, err := s.Open(t.Context(), object)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(body)
	return string(text), errors.Join(err, body.Close())
}

// twoRegions serves the buckets far and near, each only at its own host and under its own signature.
func twoRegions(t *testing.T, redirect mockS3, misdirected *int) mockS3 {
	homes := map[string]string{"far": "eu-central-1", "near": "us-west-2"}
	return func(w http.ResponseWriter, r *http.Request) {
		bucket, host, _ := strings.Cut(r.URL.Host, ".")
		if host != "s3."+homes[bucket]+".amazonaws.com" || !strings.Contains(r.Header.Get("Authorization"), "/"+homes[bucket]+"/") {
			if r.Method != http.MethodHead {
				*misdirected++
			}
			redirect(w, r)
			return
		}
		if r.Method == http.MethodPut {
			if body, err := io.ReadAll(r.Body); err != nil || string(body) != "text" {
				t.Errorf("%v: %q", err, body)
			}
		}
		fmt.Fprint(w, "<ListBucketResult><Contents><Key>key/a</Key><Size>1</Size></Contents></ListBucketResult>")
	}
}

func TestABucketInAnotherRegionIsFollowed(t *testing.T) {
	const regionHeader = "X-Amz-Bucket-Region"
	redirects := map[string]mockS3{
		"moved": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(regionHeader, "eu-central-1")
			refuse(w, http.StatusMovedPermanently, "PermanentRedirect", "")
		},
		"signed for another": func(w http.ResponseWriter, _ *http.Request) {
			refuse(w, http.StatusBadRequest, "AuthorizationHeaderMalformed", "<Region>eu-central-1</Region>")
		},
		"named only to HEAD": func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodHead {
				w.Header().Set(regionHeader, "eu-central-1")
			}
			refuse(w, http.StatusTemporaryRedirect, "TemporaryRedirect", "")
		},
	}
	requests := map[string]func(*testing.T, *Storage, string) error{
		"list": func(t *testing.T, s *Storage, location string) error { return s.Check(t.Context(), location) },
		"put":  func(t *testing.T, s *Storage, location string) error { return putText(t, s, location, "text") },
		"get": func(t *testing.T, s *Storage, location string) error {
			_, err := readText(t, s, Object{Location: location})
			return err
		},
	}
	for name, redirect := range redirects {
		for verb, request := range requests {
			t.Run(name+"/"+verb, func(t *testing.T) {
				var misdirected int
				s := connect(t, "", twoRegions(t, redirect, &misdirected))
				err := errors.Join(request(t, s, "s3://far/key"), request(t, s, "s3://near/key"), request(t, s, "s3://far/key"))
				if err != nil || misdirected != 1 {
					t.Errorf("%v, after %d requests to the wrong region", err, misdirected)
				}
			})
		}
	}

	err := connect(t, "", redirects["moved"]).Check(t.Context(), "s3://far/key")
	if err == nil || !strings.HasSuffix(err.Error(), "(PermanentRedirect); the bucket is in eu-central-1") {
		t.Error(err)
	}
}

func TestDualStackNamesAreUsedOnlyOnRequest(t *testing.T) {
	for env, want := range map[string]string{
		"":                                "bucket.s3.us-west-2.amazonaws.com",
		"AWS_USE_DUALSTACK_ENDPOINT=True": "bucket.s3.dualstack.us-west-2.amazonaws.com",
		"AWS_ENDPOINT_URL=https://s3.dualstack.us-west-2.amazonaws.com": "bucket.s3.dualstack.us-west-2.amazonaws.com",
	} {
		s := connect(t, env, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Host) })
		if got, err := readText(t, s, Object{Location: "s3://bucket/key"}); got != want {
			t.Errorf("%s: %s, %v", env, got, err)
		}
	}
}

func TestEveryPutAndEveryPartHasItsMD5(t *testing.T) {
	const partSize = 5 << 20 // the least that S3 takes
	var sizes []int
	s := connect(t, "", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("uploads"):
			fmt.Fprint(w, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>")
			return
		case r.Method == http.MethodPost:
			fmt.Fprint(w, "<CompleteMultipartUploadResult><Bucket>bucket</Bucket></CompleteMultipartUploadResult>")
			return
		}
		var body bytes.Buffer
		if r.Body != nil {
			_, _ = body.ReadFrom(r.Body) // the sum tells
		}
		sum := md5.Sum(body.Bytes())
		if r.Header.Get("Content-Md5") != base64.StdEncoding.EncodeToString(sum[:]) {
			refuse(w, http.StatusBadRequest, "InvalidRequest", "")
		}
		sizes = append(sizes, body.Len())
	})
	s.s3.partSize = partSize
	for _, size := range []int{0, 10, partSize + 1} {
		if err := putText(t, s, "s3://bucket/key", strings.Repeat("x", size)); err != nil {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
	if !slices.Equal(sizes, []int{0, 10, partSize, 1}) {
		t.Error(sizes)
	}
}

func TestAnObjectWithoutAVersionIsKnownByItsSize(t *testing.T) {
	s := connect(t, "", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "4")
		fmt.Fprint(w, "text")
	})
	for size, want := range map[int64]error{0: nil, 3: ErrChanged, 4: nil} {
		if _, err := readText(t, s, Object{Location: "s3://bucket/key", Size: size}); !errors.Is(err, want) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestAnObjectThatWasReplacedIsNotRead(t *testing.T) {
	for _, heedsCondition := range []bool{true, false} {
		s := connect(t, "", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", `"new"`)
			if heedsCondition && r.Header.Get("If-Match") != `"new"` {
				refuse(w, http.StatusPreconditionFailed, "PreconditionFailed", "")
			}
		})
		for version, want := range map[string]error{"new": nil, "old": ErrChanged} {
			if _, err := readText(t, s, Object{Location: "s3://bucket/key", Version: version}); !errors.Is(err, want) {
				t.Errorf("%s, heeding %v: %v", version, heedsCondition, err)
			}
		}
	}
}
