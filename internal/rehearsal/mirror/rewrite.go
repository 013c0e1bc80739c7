package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

type record = map[string]any

// derive returns the metadata file that the copy starts from, and the files that it needs and the source lacks.
// For a whole table it is the source's own, unless that names a way to another store.
func (p *Plan) derive(ctx context.Context, folder string) (location string, made map[string][]byte, err error) {
	// A commit may delete the files of the log.
	keepsLog := !p.Relocated
	for _, entry := range p.table.MetadataLog {
		keepsLog = keepsLog && store.IsPortable(entry.File)
	}
	if !p.Sampled && len(p.Withheld) == 0 && keepsLog && store.IsPortable(p.table.MetadataLocation) {
		return p.table.MetadataLocation, nil, nil
	}
	metadata, err := parse(p.table.Raw)
	if err != nil {
		return "", nil, err
	}
	if !keepsLog {
		metadata["metadata-log"] = []any{}
	}
	properties := maps.Clone(p.table.Properties)
	maps.DeleteFunc(properties, func(key, _ string) bool { return slices.Contains(p.Withheld, key) })
	if len(p.Withheld) > 0 {
		metadata["properties"] = properties
	}
	made = map[string][]byte{}
	if p.Sampled {
		if err := p.narrow(ctx, metadata, folder, made); err != nil {
			return "", nil, err
		}
	}
	location = folder + "/00000-copy.metadata.json"
	made[location], err = json.Marshal(metadata)
	return location, made, err
}

func parse(data []byte) (object record, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&object)
	return object, err
}

// filter returns an Avro file with the same schema and header, and the records that keep accepts and may change.
func filter(ctx context.Context, files lake.Store, uri string, keep func(int, record) (bool, error)) ([]byte, error) {
	stored, err := decode.ReadFile(ctx, files, uri)
	if err != nil {
		return nil, err
	}
	reader, err := ocf.NewReader(
		bytes.NewReader(stored),
		ocf.WithSchemaOpts(avro.WithLaxNames(func(string) error { return nil })),
	)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	header := maps.Clone(reader.Metadata())
	schema := string(header["avro.schema"])
	maps.DeleteFunc(header, func(key string, _ []byte) bool { return strings.HasPrefix(key, "avro.") })
	var out bytes.Buffer
	writer, err := ocf.NewWriter(
		&out, reader.Schema(), ocf.WithSchema(schema), ocf.WithMetadata(header), ocf.WithCodec(ocf.DeflateCodec(1)),
	)
	for i := 0; err == nil; i++ {
		var one record
		var ok bool
		err = reader.Decode(&one)
		if errors.Is(err, io.EOF) {
			err = writer.Close()
			return out.Bytes(), err
		} else if err == nil {
			ok, err = keep(i, one)
		}
		if err == nil && ok {
			err = writer.Encode(one)
		}
	}
	return nil, fmt.Errorf("cannot rewrite %s: %w", uri, err)
}

func statisticsFiles(t *lake.Table) (uris []string) {
	for _, file := range slices.Concat(t.Statistics, t.PartitionStatistics) {
		uris = append(uris, file.Path)
	}
	return uris
}

// damaged reports whether an error is about the table, and not about reaching it.
func damaged(err error) bool {
	return errors.Is(err, lake.ErrUnreadable) || errors.Is(err, lake.ErrRowsNotChecked)
}
