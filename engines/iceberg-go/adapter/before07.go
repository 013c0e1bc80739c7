//go:build before07

package main

import (
	_ "github.com/apache/iceberg-go/io/gocloud"

	"github.com/icetrial/icetrial/harness/adapter"
)

func (s *session) rewriteManifests() {
	s.fail(adapter.Unsupportedf("this version has no RewriteManifests"))
}
