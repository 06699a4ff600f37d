package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
)

const s3Scheme = "s3://"

// Objects up to singlePutLimit are written in one request, and larger ones in parts of this size.
const singlePutLimit = 64 << 20

type s3 struct{ core *minio.Core }

func split(location string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(location, s3Scheme), "/")
	return bucket, key
}

// list takes root for a folder if there is one, or else for an object, or else for the start of names.
func (s *s3) list(ctx context.Context, root string, _ bool) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		prefixes := []string{root}
		if !strings.HasSuffix(root, "/") {
			prefixes = []string{root + "/", root}
		}
		for _, prefix := range prefixes {
			found := false
			for object, err := range s.listPrefix(ctx, prefix) {
				if found = true; !yield(object, err) || err != nil || object.Location == root {
					return
				}
			}
			if found {
				return
			}
		}
	}
}

func (s *s3) listPrefix(ctx context.Context, prefix string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		bucket, key := split(prefix)
		for info := range s.core.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: key, Recursive: true}) {
			if info.Size == 0 && strings.HasSuffix(info.Key, "/") {
				continue // a folder's marker
			}
			object := Object{Location: s3Scheme + bucket + "/" + info.Key, Size: info.Size, Version: strings.Trim(info.ETag, `"`)}
			if !yield(object, s.explain(info.Err)) || info.Err != nil {
				return
			}
		}
		if err := ctx.Err(); err != nil { // which ends the library's listing as if it were complete
			yield(Object{}, s.explain(err))
		}
	}
}

func (s *s3) open(ctx context.Context, location string) (io.ReadCloser, error) {
	bucket, key := split(location)
	body, _, _, err := s.core.GetObject(ctx, bucket, key, minio.GetObjectOptions{})
	return body, s.explain(err)
}

func (s *s3) openRange(ctx context.Context, object Object, from, to int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	err := options.SetRange(from, to-1)
	if err == nil && object.Version != "" {
		err = options.SetMatchETag(object.Version)
	}
	if err != nil {
		return nil, err
	}
	bucket, key := split(object.Location)
	body, info, _, err := s.core.GetObject(ctx, bucket, key, options)
	if err == nil && info.Size != to-from {
		return nil, errors.Join(fmt.Errorf("%d bytes came for a range of %d", info.Size, to-from), body.Close())
	}
	return body, s.explain(err)
}

func (s *s3) put(ctx context.Context, location string, content *io.SectionReader, replace bool) error {
	options := minio.PutObjectOptions{PartSize: singlePutLimit}
	if !replace {
		options.SetMatchETagExcept("*")
	}
	bucket, key := split(location)
	_, err := s.core.Client.PutObject(ctx, bucket, key, content, content.Size(), options)
	if !replace && minio.ToErrorResponse(err).StatusCode == http.StatusPreconditionFailed {
		return fs.ErrExist
	}
	return s.explain(err)
}

// refusal is an answer of S3, with the file system's error of the same meaning.
type refusal struct {
	answer minio.ErrorResponse
	like   error
}

func (r refusal) Unwrap() error { return r.like }

func (r refusal) Error() string {
	return fmt.Sprintf("%s (%s)", strings.TrimSuffix(r.answer.Error(), "."), r.answer.Code)
}

func (s *s3) explain(err error) error {
	if answer, ok := errors.AsType[minio.ErrorResponse](err); ok {
		switch answer.StatusCode {
		case http.StatusNotFound:
			return refusal{answer, fs.ErrNotExist}
		case http.StatusForbidden:
			return refusal{answer, fs.ErrPermission}
		case http.StatusPreconditionFailed:
			return errChanged
		}
		return refusal{answer: answer}
	}
	fault, isNetwork := errors.AsType[*url.Error](err)
	if isNetwork {
		err = fault.Err
	}
	if isNetwork || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("cannot reach S3 at %s: %w", s.core.EndpointURL().Host, err)
	}
	return err
}
