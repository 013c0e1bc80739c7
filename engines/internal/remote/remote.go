// Package remote drives an adapter as a harness.Engine.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/vocab"
)

type engine struct {
	client adapter.Client
	hash   *fingerprint.Hash
	can    []string
	lacks  []string
}

// Connect reaches the adapter at the endpoint, and checks that it speaks our protocol.
func Connect(ctx context.Context, at harness.Endpoint) (harness.Engine, error) {
	if len(at.Settings) > 0 {
		return nil, errors.New(
			"an adapter reads its settings when it starts, so one that already runs cannot be given any",
		)
	}
	client := adapter.Client{Address: at.Address, Token: at.Token, TLS: at.TLS}
	info, err := client.Info(ctx)
	if err != nil {
		return nil, blame(err)
	}
	return engine{client, fingerprint.Named(info.Hash), info.Can, info.Lacks}, nil
}

func (e engine) Hash() *fingerprint.Hash { return e.hash }

func (e engine) CountsByScan() bool { return slices.Contains(e.can, "count-by-scan") }

func (e engine) Version(ctx context.Context) (string, error) {
	info, err := e.client.Info(ctx)
	return info.Version, blame(err)
}

func (e engine) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	if err := cmp.Or(e.has(string(op.Kind)), e.declares(vocab.WriteNeeds(op)...)); err != nil {
		return "", err
	}
	result, err := e.client.Write(ctx, t, op)
	return result.Statement, blame(err)
}

func (e engine) Read(ctx context.Context, t table.Table, q table.Query) ([]table.Row, string, error) {
	if err := e.declares(vocab.ReadNeeds(q)...); err != nil {
		return nil, "", err
	}
	result, err := e.client.Read(ctx, t, q)
	return result.Rows, result.Statement, blame(err)
}

func (e engine) Script(ctx context.Context, t table.Table, statements []table.Statement) ([][]table.Row, error) {
	if err := e.declares(vocab.OwnSQL); err != nil {
		return nil, err
	}
	result, err := e.client.Script(ctx, t, statements)
	return result.Answers, blame(err)
}

// has fails for an operation or ability that the adapter says the engine lacks.
func (e engine) has(names ...string) error {
	for _, name := range names {
		if slices.Contains(e.lacks, name) {
			return &harness.Lack{Reason: "it has no call for " + name}
		}
	}
	return nil
}

// declares keeps a request from an adapter that might ignore a part of it.
func (e engine) declares(abilities ...string) error {
	if err := e.has(abilities...); err != nil {
		return err
	}
	for _, ability := range abilities {
		if !slices.Contains(e.can, ability) {
			return fmt.Errorf("%w: its adapter does not declare the ability %s", harness.ErrUnsupported, ability)
		}
	}
	return nil
}

func (engine) Close() error { return nil }

// blame turns the protocol's endings into the harness's.
func blame(err error) error {
	var reported *adapter.Error
	switch {
	case errors.Is(err, adapter.ErrNoAnswer):
		return fmt.Errorf("%w: %w", harness.ErrGone, err)
	case !errors.As(err, &reported):
		return err
	case reported.Status == adapter.Refused:
		return &harness.Refusal{Class: reported.Class, Message: reported.Message}
	case reported.Status == adapter.Unsupported && reported.Class == adapter.EngineLacks:
		return &harness.Lack{Reason: reported.Message}
	case reported.Status == adapter.Unsupported:
		return fmt.Errorf("%w: %s", harness.ErrUnsupported, reported.Message)
	}
	return fmt.Errorf("the adapter failed: %w", err)
}
