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
	"sync"

	"github.com/minio/minio-go/v7"
)

const s3Scheme = "s3://"

// Objects up to singlePutLimit are written in one request, and larger ones in parts of this size.
const singlePutLimit = 64 << 20

type s3 struct {
	host      string
	options   minio.Options // with the region of the settings
	dualStack bool
	partSize  uint64

	mu      sync.Mutex
	regions map[string]string      // of the buckets that are elsewhere
	clients map[string]*minio.Core // by region
}

func split(location string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(location, s3Scheme), "/")
	return bucket, key
}

// list takes root for a folder if there is one, or else for an object, or else for the start of names.
func (s *s3) list(ctx context.Context, root string) iter.Seq2[Object, error] {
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
		var last string // a listing that is sent to another region goes on after it
		err := s.ask(ctx, bucket, func(core *minio.Core) error {
			for info := range core.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: key, Recursive: true, StartAfter: last}) {
				if info.Err != nil {
					return info.Err
				}
				last = info.Key
				if info.Size == 0 && strings.HasSuffix(info.Key, "/") {
					continue // a folder's marker
				}
				if !yield(Object{Location: s3Scheme + bucket + "/" + info.Key, Size: info.Size, Version: strings.Trim(info.ETag, `"`)}, nil) {
					return nil
				}
			}
			return ctx.Err() // which ends the library's listing as if it were complete
		})
		if err != nil {
			yield(Object{}, s.explain(err))
		}
	}
}

func (s *s3) open(ctx context.Context, object Object) (io.ReadCloser, error) {
	body, size, err := s.get(ctx, object, minio.GetObjectOptions{})
	if err == nil && object.Version == "" && object.Size > 0 && size >= 0 && size != object.Size {
		return nil, errors.Join(ErrChanged, body.Close())
	}
	return body, err
}

func (s *s3) openRange(ctx context.Context, object Object, from, to int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	if err := options.SetRange(from, to-1); err != nil {
		return nil, err
	}
	body, size, err := s.get(ctx, object, options)
	if err == nil && size != to-from {
		return nil, errors.Join(fmt.Errorf("%d bytes came for a range of %d", size, to-from), body.Close())
	}
	return body, err
}

func (s *s3) get(ctx context.Context, object Object, options minio.GetObjectOptions) (body io.ReadCloser, size int64, err error) {
	if object.Version != "" {
		if err := options.SetMatchETag(object.Version); err != nil {
			return nil, 0, err
		}
	}
	bucket, key := split(object.Location)
	var info minio.ObjectInfo
	err = s.ask(ctx, bucket, func(core *minio.Core) (err error) {
		body, info, _, err = core.GetObject(ctx, bucket, key, options)
		return err
	})
	if err != nil {
		return nil, 0, s.explain(err)
	}
	if object.Version != "" && info.ETag != "" && info.ETag != object.Version { // not every service heeds the condition
		return nil, 0, errors.Join(ErrChanged, body.Close())
	}
	return body, info.Size, nil
}

func (s *s3) put(ctx context.Context, location string, content *io.SectionReader, replace bool) error {
	// A bucket with Object Lock takes nothing without a checksum.
	options := minio.PutObjectOptions{PartSize: s.partSize, SendContentMd5: true}
	if !replace {
		options.SetMatchETagExcept("*")
	}
	bucket, key := split(location)
	err := s.ask(ctx, bucket, func(core *minio.Core) error {
		_, err := core.Client.PutObject(ctx, bucket, key, io.NewSectionReader(content, 0, content.Size()), content.Size(), options)
		return err
	})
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
	text := fmt.Sprintf("%s (%s)", strings.TrimSuffix(r.answer.Error(), "."), r.answer.Code)
	if isMisdirected(r.answer) && r.answer.Region != "" {
		text += "; the bucket is in " + r.answer.Region
	}
	return text
}

func (s *s3) explain(err error) error {
	if answer, ok := errors.AsType[minio.ErrorResponse](err); ok {
		switch answer.StatusCode {
		case http.StatusNotFound:
			return refusal{answer, fs.ErrNotExist}
		case http.StatusForbidden:
			return refusal{answer, fs.ErrPermission}
		case http.StatusPreconditionFailed:
			return ErrChanged
		}
		return refusal{answer: answer}
	}
	fault, isNetwork := errors.AsType[*url.Error](err)
	if isNetwork {
		err = fault.Err
	}
	if isNetwork || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("cannot reach S3 at %s: %w", s.host, err)
	}
	return err
}
