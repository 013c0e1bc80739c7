//go:build before07

package main

import (
	_ "github.com/apache/iceberg-go/io/gocloud"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

var newerAbilities []string

func (s *session) readOf(q table.Query) []table.Row {
	s.fail(adapter.Unsupportedf("the adapter reads %s only from version 0.7", q.Of))
	return nil
}

func (s *session) setSortOrder(table.Op) {
	s.fail(adapter.Unsupportedf("the adapter sets a sort order only from version 0.7"))
}

func (s *session) rewriteManifests() {
	s.fail(adapter.Lacksf("this version has no RewriteManifests"))
}
