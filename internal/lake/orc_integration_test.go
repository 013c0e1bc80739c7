//go:build integration

package lake_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/lake/orc"
	"github.com/icetrial/icetrial/internal/stack/cache"
)

// writeORC prints a file with Iceberg's field ids, in several stripes, from a writer in another time zone.
const writeORC = `
import datetime, decimal, io, sys, zoneinfo, pyorc
schema = pyorc.TypeDescription.from_string(
    "struct<renamed:int,price:decimal(9,2),at:timestamp,day:date,tags:map<string,array<float>>,raw:binary>")
columns = schema.fields
tags = columns["tags"]
for i, column in enumerate([*list(columns.values())[:5], tags.key, tags.value, tags.value.type, columns["raw"]]):
    column.set_attributes({"iceberg.id": str(i + 1)})
zone, out = zoneinfo.ZoneInfo("America/Los_Angeles"), io.BytesIO()
with pyorc.Writer(out, schema, timezone=zone, compression=pyorc.CompressionKind.ZSTD, stripe_size=1024) as writer:
    at = datetime.datetime(2020, 7, 1, 12, 0, 0, 5, zone)
    writer.write((0, decimal.Decimal("-12.50"), at, datetime.date(1, 1, 1), {"k": [0.1, float("nan")]}, b"\xff"))
    writer.writerows((i, None, None, None, None, None) for i in range(1, 5000))
sys.stdout.buffer.write(out.getvalue())
`

func TestORCDataAndDeletes(t *testing.T) {
	orc.Install = cache.PythonForORC
	python, err := orc.Install(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	writer := exec.Command(python, "-I", "-B", "-c", writeORC)
	writer.Env, writer.Stderr = []string{"TZDIR=" + filepath.Join(python, "../../share/zoneinfo")}, os.Stderr
	stored, err := writer.Output()
	if err != nil {
		t.Fatal(err)
	}
	b := laketest.New(
		t,
		2,
		"id long",
		"price decimal(9,2)",
		"at timestamp",
		"day date",
		"tags map<string,list<float>>",
		"raw binary",
	)
	data := b.Opaque(stored, 5000).With("file_format", "ORC")
	b.Append(data)
	var deleted []decode.Position
	for position := int64(1); position < 4999; position++ {
		deleted = append(deleted, decode.Position{Path: data.Path(), Position: position})
	}
	positions, err := lake.EncodePositions(t.Context(), "ORC", deleted)
	if err != nil {
		t.Fatal(err)
	}
	b.Delete(b.Opaque(positions, 4998).With("content", 1).With("file_format", "ORC"))
	wantRows(t, b, "4999 null null null null null",
		`0 -12.50 2020-07-01T12:00:00.000005 0001-01-01 {"k":["0.1","NaN"]} ff`)

	// Whatever a file holds, a scan gives rows, blames the file, or says that it could not tell.
	for _, mutant := range laketest.Mutations(stored, 40) {
		b.Store.Put(data.Path(), mutant)
		_, err := scan(b.Load(), lake.ScanOptions{})
		cut := len(mutant) < len(stored)
		if (cut || err != nil) && !errors.Is(err, lake.ErrUnreadable) && !errors.Is(err, lake.ErrRowsNotChecked) {
			t.Errorf("%d of %d bytes: %v", len(mutant), len(stored), err)
		}
	}
}
