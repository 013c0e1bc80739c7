//go:build !before07

package main

// The other clouds' SDKs would add minutes to the build.
import _ "github.com/apache/iceberg-go/io/gocloud/s3"

func (s *session) rewriteManifests() {
	s.call("must(tx.RewriteManifests(ctx))", func() error {
		_, err := s.tx.RewriteManifests(s.ctx)
		return err
	})
}
