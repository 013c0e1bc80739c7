package trino

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"time"

	client "github.com/trinodb/trino-go-client/trino"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness/table"
)

// decode turns one of the client's values into the form that dialect.Answer
// takes. Inside a plain array the client leaves values as the protocol's JSON.
func decode(t table.Type, value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case []byte:
		return hex.EncodeToString(value)
	case time.Time:
		return dialect.Instant(t.Kind, value)
	case client.Row:
		fields := make([]any, value.Len())
		for i := range fields {
			fields[i] = decode(child(t, i), value.Value(i))
		}
		return fields
	case []any:
		element := child(t, 0)
		if t.Kind == table.Map {
			element = t // an entry is a row of key and value
		}
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = decode(element, item)
		}
		return items
	case string:
		if t.Has(table.Binary, table.Fixed, table.Geometry, table.Geography) {
			if data, err := base64.StdEncoding.DecodeString(value); err == nil {
				return hex.EncodeToString(data)
			}
		}
	}
	return fmt.Sprint(value)
}

// child allows for an answer of another shape than t, which is then judged as wrong.
func child(t table.Type, i int) table.Type {
	if i < len(t.Fields) {
		return t.Fields[i].Type
	}
	return table.Type{}
}
