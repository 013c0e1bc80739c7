package trino

import (
	"fmt"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/fingerprint"
)

func (*engine) Hash() *fingerprint.Hash { return fingerprint.CRC32 }

// Fingerprint is how Trino hashes rows.
var Fingerprint = fingerprint.SQL{
	Hash:  fingerprint.CRC32,
	Word:  word,
	Field: func(_ table.Type, value string, i int) string { return fmt.Sprintf("%s[%d]", value, i+1) },
	Fold: func(t table.Type, value, item, each, total, step string) string {
		if t.Kind == table.Map {
			value = "map_entries(" + value + ")"
		}
		const format = "reduce(transform(%s, %s -> %s), BIGINT '1', (%s, %[2]s) -> %[5]s, %[4]s -> %[4]s)"
		return fmt.Sprintf(format, value, item, each, total, step)
	},
}

func word(t table.Type, value string) string {
	switch t.Kind {
	case table.Float, table.Double:
		return "from_big_endian_64(to_ieee754_64(" + value + "))"
	case table.Decimal:
		if fingerprint.IsWide(t) {
			return "CAST(replace(CAST(" + value + " AS varchar), '.') AS decimal(38, 0))"
		}
		return fingerprint.Unscaled(t, value)
	case table.Date:
		return "date_diff('day', DATE '1970-01-01', " + value + ")"
	case table.Time:
		return fmt.Sprintf("(hour(%s) * 3600 + minute(%[1]s) * 60 + second(%[1]s)) * 1000000"+
			" + CAST(substr(CAST(%[1]s AS varchar), 10) AS bigint)", value)
	case table.Timestamp, table.TimestampNs:
		return ticks(t, "with_timezone("+value+", 'UTC')")
	case table.TimestampTz, table.TimestampTzNs:
		return ticks(t, value)
	case table.String:
		return "crc32(to_utf8(" + value + "))"
	case table.UUID:
		return "crc32(to_utf8(CAST(" + value + " AS varchar)))"
	}
	return "crc32(" + value + ")"
}

// ticks counts whole seconds apart from the rest, since only a double gives less than a millisecond,
// and that is exact only near 1970.
func ticks(t table.Type, value string) string {
	seconds := "date_diff('second', TIMESTAMP '1970-01-01 00:00:00 UTC', " + value + ")"
	perSecond := int64(time.Second / column.Tick(t.Kind))
	// The days go first, because Trino 476 cannot add more seconds than an int holds.
	rest := fmt.Sprintf("date_add('second', -(%s %% 86400), date_add('day', -(%[1]s / 86400), %s))", seconds, value)
	return fmt.Sprintf("%s * %d + CAST(to_unixtime(%s) * %[2]d AS bigint)", seconds, perSecond, rest)
}
