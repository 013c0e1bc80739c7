package audit_test

import (
	"fmt"
	"maps"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/icetrial/icetrial/internal/lake/laketest"
)

func (x *trial) addColumn(column string, keys object) {
	field := x.Field(column)
	maps.Copy(field, keys)
	x.SetSchema(append(x.Fields(), field)...)
	x.Save()
}

func (x *trial) editLastColumn(keys object) {
	fields := x.Fields()
	maps.Copy(fields[len(fields)-1], keys)
	x.SetSchema(fields...)
	x.Save()
}

func added(column string, sound, damaged object) func(*trial) {
	return func(x *trial) { x.addColumn(column, either(x, sound, damaged)) }
}

func edited(column string, first, sound, damaged object) func(*trial) {
	return func(x *trial) {
		x.addColumn(column, first)
		x.step()
		x.editLastColumn(either(x, sound, damaged))
	}
}

var schemaCases = []ruleCase{
	{
		"v3-types-not-in-v2",
		violation,
		2,
		func(x *trial) { x.addColumn(either(x, "v list<timestamp>", "v list<timestamp_ns>"), nil) },
	},
	{"defaults-not-in-v2", violation, 2, added("n int", nil, object{"initial-default": 7})},
	{"defaults-not-in-v2", warning, 2, added("n int", nil, object{"write-default": 7})},
	{
		"initial-default-fixed",
		harm,
		3,
		edited("n int", object{"initial-default": 7}, object{"write-default": 8}, object{"initial-default": 8}),
	},
	{
		"initial-default-fixed",
		harm,
		3,
		edited(
			"d date",
			object{"initial-default": "2024-02-29"},
			object{
				"type":            "timestamp",
				"initial-default": "2024-02-29T00:00:00",
			},
			object{"type": "timestamp", "initial-default": "2024-02-29T12:00:00"},
		),
	},
	{
		"required-add-has-defaults",
		violation,
		3,
		added(
			"n int",
			object{
				"required":        true,
				"initial-default": 1,
				"write-default":   1,
			},
			object{"required": true, "write-default": 1},
		),
	},
	{"default-null-types", violation, 3, added("v variant", nil, object{"write-default": "1"})},
	{
		"struct-default-empty",
		violation,
		3,
		added("s struct<k:int>", object{"initial-default": object{}}, object{"initial-default": object{"4": 1}}),
	},
	{
		"default-matches-type",
		violation,
		3,
		added("d date", object{"write-default": "2024-02-29"}, object{"write-default": 19782}),
	},
	{"write-default-stored", violation, 3, func(x *trial) {
		x.Append(x.Parquet(x.ArrowFields()[:either(x, 2, 1)], []string{`{"id":4}`}))
	}},
	{"unknown-optional-unstored", violation, 3, func(x *trial) {
		x.addColumn("u unknown", nil)
		x.Append(x.ids(4))
		x.step()
		stored := append(x.ArrowFields(), laketest.ArrowField(3, "u", arrow.PrimitiveTypes.Int32))
		x.Append(x.Parquet(stored[:either(x, 2, 3)], []string{`{"id":5}`}))
	}},
	{"unknown-optional-unstored", violation, 3, func(x *trial) {
		x.addColumn("u unknown", nil)
		x.Append(x.ids(4))
		x.step()
		const field = `{"name":%q,"field-id":%d,"type":%s,"default":null}`
		x.Append(x.Avro([]string{
			fmt.Sprintf(field, "id", 1, `["null","long"]`), fmt.Sprintf(field, "city", 2, `["null","string"]`),
			fmt.Sprintf(field, "u", 3, either(x, `"null"`, `["null","int"]`)),
		}, laketest.Object{"id": int64(5)}))
	}},
	{"parquet-type-matches", violation, 2, func(x *trial) {
		x.addColumn("f fixed[2]", nil)
		stored := either[arrow.DataType](x, &arrow.FixedSizeBinaryType{ByteWidth: 2}, arrow.BinaryTypes.Binary)
		x.Append(
			x.Parquet(
				append(x.ArrowFields()[:2], laketest.ArrowField(3, "f", stored)),
				[]string{`{"id":4,"f":"AAA="}`},
			),
		)
	}},
	{"promotion-allowed", harm, 2, edited("n int", nil, object{"type": "long"}, object{"type": "string"})},
	{
		"promotion-allowed",
		harm,
		2,
		edited("n decimal(9,2)", nil, object{"type": "decimal(10, 2)"}, object{"type": "decimal(10,3)"}),
	},
	{
		"promotion-allowed",
		harm,
		3,
		edited("d date", nil, object{"type": "timestamp_ns"}, object{"type": "timestamptz"}),
	},
	{"promotion-partition-safe", harm, 3, func(x *trial) {
		x.Partition(either(x, "day 3", "bucket[4] 3"))
		edited("d date", nil, object{"type": "timestamp"}, object{"type": "timestamp"})(x)
	}},
	{"transform-source-ids", violation, 3, func(x *trial) {
		x.Partition("bucket[4] 1")
		x.set(x.Meta["partition-specs"].([]object)[1]["fields"].([]object)[0], "source-ids", []int{1})
		x.Save()
	}},
	{"transform-unknown", violation, 3, func(x *trial) {
		x.Partition(either(x, "bucket[1] 1", "zorder 1"))
		x.Append(x.ids(4).In(0))
	}},
	{"encryption-key-fields", violation, 3, func(x *trial) {
		x.Meta["encryption-keys"] = []object{{"key-id": "k", "encrypted-key-metadata": either(x, "a2V5", "not base64")}}
		x.Save()
	}},
}
