//go:build !before07

package main

import (
	"fmt"

	"github.com/apache/iceberg-go"
	// The other clouds' SDKs would add minutes to the build.
	_ "github.com/apache/iceberg-go/io/gocloud/s3"
	ice "github.com/apache/iceberg-go/table"

	"github.com/icetrial/icetrial/harness/table"
)

var newerAbilities = []string{"files", "partitions", "snapshots", "appends", "changes"}

func (s *session) rewriteManifests() {
	s.call("must(tx.RewriteManifests(ctx))", func() error {
		_, err := s.tx.RewriteManifests(s.ctx)
		return err
	})
}

func (s *session) setSortOrder(op table.Op) {
	var fields []ice.SortField
	for _, by := range op.SortBy {
		column, ok := s.loaded.Schema().FindFieldByName(by.Column)
		if !ok {
			s.fail(fmt.Errorf("no column %q to sort by", by.Column))
		}
		field := ice.SortField{
			SourceIDs: []int{column.ID}, Transform: iceberg.IdentityTransform{},
			Direction: ice.SortASC, NullOrder: ice.NullsFirst,
		}
		if by.Descending {
			field.Direction, field.NullOrder = ice.SortDESC, ice.NullsLast
		}
		fields = append(fields, field)
	}
	s.call(fmt.Sprintf("check(tx.ReplaceSortOrder(must(table.NewSortOrder(1, %#v))))", fields), func() error {
		order, err := ice.NewSortOrder(1, fields)
		if err != nil {
			return err
		}
		return s.tx.ReplaceSortOrder(order)
	})
}
