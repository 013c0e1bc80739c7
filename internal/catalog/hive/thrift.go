package hive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// fields is a Thrift struct, by field id. Four calls do not repay the metastore's generated client.
// A value is a string, an int32, a []any, a map[string]string or fields. Values of other types are read as nil.
type fields map[int16]any

func field(record any, id int16) any {
	f, _ := record.(fields)
	return f[id]
}

// exception is one that a call declares, with its id among them.
type exception struct {
	id              int16
	method, message string
}

func (e *exception) Error() string {
	return fmt.Sprintf("the metastore refuses %s: %.300s", e.method, e.message)
}

// call returns the method's result.
func (c Catalog) call(ctx context.Context, method string, args fields) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // which also ends a call that hangs
	if _, err := io.WriteString(conn, c.Greeting); err != nil {
		return nil, err
	}
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), nil)
	reply := fields{}
	if _, err := thrift.NewTStandardClient(protocol, protocol).Call(ctx, method, args, reply); err != nil {
		const format = "the metastore at %s does not answer %s: %w; Kerberos and the HTTP transport are not supported"
		return nil, fmt.Errorf(format, conn.RemoteAddr(), method, err)
	}
	for id, raised := range reply {
		if id != 0 {
			message, _ := field(raised, 1).(string)
			return nil, &exception{id, method, message}
		}
	}
	return reply[0], nil
}

func typeOf(value any) thrift.TType {
	switch value.(type) {
	case string:
		return thrift.STRING
	case int32:
		return thrift.I32
	case []any:
		return thrift.LIST
	}
	return thrift.STRUCT
}

// Write implements thrift.TStruct. The binary protocol puts nothing around a struct, or after a field or a list.
func (f fields) Write(ctx context.Context, out thrift.TProtocol) error {
	for _, id := range slices.Sorted(maps.Keys(f)) {
		if err := errors.Join(out.WriteFieldBegin(ctx, "", typeOf(f[id]), id), write(ctx, out, f[id])); err != nil {
			return err
		}
	}
	return out.WriteFieldStop(ctx)
}

func write(ctx context.Context, out thrift.TProtocol, value any) error {
	switch value := value.(type) {
	case string:
		return out.WriteString(ctx, value)
	case int32:
		return out.WriteI32(ctx, value)
	case []any:
		err := out.WriteListBegin(ctx, typeOf(value[0]), len(value))
		for _, item := range value {
			err = errors.Join(err, write(ctx, out, item))
		}
		return err
	case fields:
		return value.Write(ctx, out)
	}
	return fmt.Errorf("a %T cannot be sent", value)
}

// Read implements thrift.TStruct.
func (f fields) Read(ctx context.Context, in thrift.TProtocol) error { return f.read(ctx, in, 0) }

func (f fields) read(ctx context.Context, in thrift.TProtocol, depth int) error {
	for {
		_, kind, id, err := in.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return err
		}
		if f[id], err = read(ctx, in, kind, depth+1); err != nil {
			return err
		}
	}
}

// maxDepth reaches the parameters of a table in a list. Whatever lies deeper is skipped.
const maxDepth = 5

func read(ctx context.Context, in thrift.TProtocol, kind thrift.TType, depth int) (any, error) {
	switch {
	case depth > maxDepth:
	case kind == thrift.STRING:
		return in.ReadString(ctx)
	case kind == thrift.STRUCT:
		record := fields{}
		return record, record.read(ctx, in, depth)
	case kind == thrift.LIST:
		var items []any
		itemKind, size, err := in.ReadListBegin(ctx)
		for ; size > 0 && err == nil; size-- {
			var item any
			item, err = read(ctx, in, itemKind, depth+1)
			items = append(items, item)
		}
		return items, err
	case kind == thrift.MAP:
		pairs := map[string]string{}
		keyKind, valueKind, size, err := in.ReadMapBegin(ctx)
		for ; size > 0 && err == nil; size-- {
			key, keyErr := read(ctx, in, keyKind, depth+1)
			value, valueErr := read(ctx, in, valueKind, depth+1)
			pairs[fmt.Sprint(key)], err = fmt.Sprint(value), errors.Join(keyErr, valueErr)
		}
		return pairs, err
	}
	return nil, thrift.SkipDefaultDepth(ctx, in, kind)
}
