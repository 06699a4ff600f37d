package storage

import (
	"cmp"
	"context"
	"net/http"

	"github.com/minio/minio-go/v7"
)

// ask makes a request in the region of a bucket. The library holds to the region of the settings,
// where AWS's own tools go to the one that a refusal names.
func (s *s3) ask(ctx context.Context, bucket string, request func(*minio.Core) error) error {
	core, err := s.clientFor(bucket)
	if err != nil {
		return err
	}
	refused := request(core)
	answer := minio.ToErrorResponse(refused)
	if !isMisdirected(answer) {
		return refused
	}
	if answer.Region == "" {
		_, err := core.BucketExists(ctx, bucket) // whose refusal has the region in a header
		answer = minio.ToErrorResponse(err)
	}
	if answer.Region == "" {
		return refused
	}
	s.mu.Lock()
	s.regions[bucket] = answer.Region
	s.mu.Unlock()
	core, err = s.clientFor(bucket)
	if err != nil {
		return err
	}
	return request(core)
}

// isMisdirected reports whether a request was refused for going to, or being signed for, the wrong region.
func isMisdirected(answer minio.ErrorResponse) bool {
	switch answer.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect:
		return true
	}
	switch answer.Code {
	case minio.AuthorizationHeaderMalformed, minio.InvalidRegion, "IllegalLocationConstraintException":
		return true
	}
	return false
}

func (s *s3) clientFor(bucket string) (*minio.Core, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	region := cmp.Or(s.regions[bucket], s.options.Region)
	if core := s.clients[region]; core != nil {
		return core, nil
	}
	options := s.options
	options.Region = region
	core, err := minio.NewCore(s.host, &options)
	if err != nil {
		return nil, err
	}
	core.SetS3EnableDualstack(s.dualStack) // the library's default is names that private endpoints may lack
	s.clients[region] = core
	return core, nil
}
