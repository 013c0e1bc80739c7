package adaptercheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

// The values are those that a careless conversion bends.
var (
	columns = []table.Column{
		{Name: "id", Type: table.Type{Kind: table.Long}},
		{Name: "order", Type: table.Type{Kind: table.String}},
		{Name: "ratio", Type: table.Type{Kind: table.Double}},
		{Name: "price", Type: table.Type{Kind: table.Decimal, Precision: 38, Scale: 2}},
		{Name: "seen", Type: table.Type{Kind: table.TimestampTz}},
		{Name: "data", Type: table.Type{Kind: table.Binary}},
	}
	rows = []table.Row{
		texts(
			"9007199254740993",
			`it's "é" \n`, "NaN", "123456789012345678901234567890.12", "2024-02-29T23:59:59.999999+00:00", "00ff",
		),
		texts("2", "null", "-0", "-0.01", "1969-12-31T23:59:59.000001+00:00", ""),
		append(texts("3"), make(table.Row, 5)...),
	}
	insertRows = table.Op{Kind: table.Insert, Columns: columns, Rows: rows}
)

func texts(values ...string) table.Row {
	row := make(table.Row, len(values))
	for i, text := range values {
		row[i] = table.Text(text)
	}
	return row
}

// keep keeps an answer's text, and returns the error of one that should have succeeded.
func (c *checker) keep(result adapter.Result, err error) error {
	c.answers = append(c.answers, result.Statement, fmt.Sprint(err))
	var reported *adapter.Error
	switch {
	case errors.As(err, &reported) && reported.Status == adapter.Unsupported:
		return skipped("unsupported: " + reported.Message)
	case reported != nil:
		return fmt.Errorf("status %s: %w", reported.Status, err)
	case err == nil && result.Statement == "":
		return errors.New("the answer has no statement")
	}
	return err
}

func (c *checker) expect(ctx context.Context, t table.Table, q table.Query, want ...table.Row) error {
	result, err := c.Client.Read(ctx, t, q)
	if err := c.keep(result, err); err != nil {
		return err
	}
	if q.Count {
		q.Columns = columns[:1]
	}
	for _, row := range result.Rows {
		for i, value := range row {
			if value.IsNull() {
				continue
			}
			if row[i], err = q.Columns[i].Type.Parse(value.String()); err != nil {
				return fmt.Errorf("column %s: %w", q.Columns[i].Name, err)
			}
		}
	}
	if got, wanted := sorted(result.Rows), sorted(want); got != wanted {
		return fmt.Errorf("got  %s\nwant %s\nfrom %s", got, wanted, result.Statement)
	}
	return nil
}

func sorted(rows []table.Row) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = row.String()
	}
	slices.Sort(lines)
	return "[" + strings.Join(lines, ",") + "]"
}

func (c *checker) missingTable(ctx context.Context) error {
	result, err := c.Client.Read(ctx, c.Lake.table("missing"), table.Query{Columns: columns})
	unexpected := c.keep(result, err)
	var reported *adapter.Error
	switch {
	case err == nil:
		return errors.New("reading a table that does not exist had status ok")
	case !errors.As(err, &reported) || reported.Status != adapter.Refused:
		return fmt.Errorf("reading a table that does not exist: %s", unexpected.Error())
	case reported.Message == "" || result.Statement == "":
		return errors.New("the refusal lacks its message or its statement")
	}
	return nil
}

func (c *checker) emptyTable(ctx context.Context) error {
	t, err := c.Lake.make(ctx, "empty")
	if err != nil {
		return err
	}
	return errors.Join(
		c.expect(ctx, t, table.Query{Columns: columns}),
		c.expect(ctx, t, table.Query{Count: true}, texts("0")),
	)
}

func (c *checker) create(ctx context.Context) error {
	t := c.Lake.table("created")
	if err := c.keep(c.Client.Write(ctx, t, table.Op{Kind: table.Create, FormatVersion: 2})); err != nil {
		return err
	}
	made, err := c.Lake.load(ctx, t.Name)
	if err != nil {
		return fmt.Errorf("the status was ok, but the catalog says: %w", err)
	}
	if strings.TrimSuffix(made.Location, "/") != t.Location || made.FormatVersion != 2 {
		return fmt.Errorf("asked for v2 at %s, and got v%d at %s", t.Location, made.FormatVersion, made.Location)
	}
	return nil
}

// insert also fills the table for the checks that follow, through another engine if need be.
func (c *checker) insert(ctx context.Context) error {
	t, err := c.Lake.make(ctx, "filled")
	if err != nil {
		return err
	}
	if err := c.keep(c.Client.Write(ctx, t, insertRows)); err != nil {
		for i := 0; i < len(c.Writers) && !c.filled && errors.As(err, new(skipped)); i++ {
			_, failure := c.Writers[i].Engine.Write(ctx, t, insertRows)
			c.filled = failure == nil
		}
		return err
	}
	filled, err := c.Lake.load(ctx, t.Name)
	if err != nil {
		return skipped(err.Error())
	}
	snapshots := len(filled.Snapshots)
	c.filled = snapshots > 0
	if snapshots != 1 {
		return fmt.Errorf("the status was ok, and the table has %d snapshots", snapshots)
	}
	return nil
}

func (c *checker) values(ctx context.Context) error {
	want := make([]table.Row, len(rows))
	for i, row := range rows {
		want[i] = reversed(row)
	}
	return c.expect(ctx, c.Lake.table("filled"), table.Query{Columns: reversed(columns)}, want...)
}

func reversed[S ~[]E, E any](items S) S {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func (c *checker) filter(ctx context.Context) error {
	t, text := c.Lake.table("filled"), table.Field{Path: []string{columns[1].Name}, Type: columns[1].Type}
	return errors.Join(
		c.expect(
			ctx,
			t,
			table.Query{
				Columns: columns[:1],
				Where:   table.Predicate{{Field: text, Is: table.Eq, Values: rows[0][1:2]}},
			},
			rows[0][:1],
		),
		c.expect(
			ctx,
			t,
			table.Query{
				Columns: columns[:1],
				Where:   table.Predicate{{Field: text, Is: table.Ne, Values: rows[0][1:2]}},
			},
			rows[1][:1],
		),
		c.expect(ctx, t, table.Query{Count: true, Where: table.Predicate{{Field: text, Is: table.NotNull}}},
			texts("2")),
	)
}

func (c *checker) concurrent(ctx context.Context) error {
	t, err := c.Lake.make(ctx, "held")
	if err != nil {
		return err
	}
	h, ended := &hold{arrived: make(chan struct{}), release: make(chan struct{})}, make(chan struct{})
	c.Lake.hold.Store(h)
	go func() {
		defer close(ended)
		_, _ = c.Client.Read(ctx, t, table.Query{Count: true})
	}()
	defer func() {
		c.Lake.hold.Store(nil)
		close(h.release)
		<-ended
	}()
	select {
	case <-ended:
		return skipped("the adapter did not ask this run's catalog proxy for the table, so nothing could be held")
	case <-h.arrived:
	}
	_, err = c.Client.Read(ctx, c.Lake.table("empty"), table.Query{Count: true})
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New(
			"a second read got no answer while the catalog kept the first waiting; a race would never end",
		)
	}
	return nil
}
