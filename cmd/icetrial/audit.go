package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/fleet/watch"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/report/fleetreport"
	"github.com/icetrial/icetrial/internal/store"
)

type auditFlags struct {
	config.SourceFlags
	request watch.Request
	json    bool
	junit   string
	values  bool
}

func newAuditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit TABLE...",
		Short: "Check real tables' files against the format, read-only",
		Long: `Check a table's metadata, deletes and data against the Iceberg spec. TABLE is NAMESPACE.TABLE,
a pattern such as 'sales.*', or a metadata file in S3, GCS, Azure or on this machine.

With --state, read only what has changed since the last call, and keep failing on damage or a warning
until it is undone or acknowledged.

Exit status: 0 sound; 1 damaged or at risk; 2 bad input; 3 could not tell.`,
		Example: `  icetrial audit sales.orders --config team.yaml
  icetrial audit sales.orders --catalog http://localhost:8181 --token-env TOKEN --s3-endpoint http://localhost:9000
  icetrial audit s3://lake/orders/metadata/00012.metadata.json --aws-profile lake-read --deep=false
  icetrial audit orders/metadata/v3.metadata.json --moved --json
  icetrial audit 'sales.*' --config inventory.yaml --state audit.json --evidence evidence --junit junit.xml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.request.Deep, "deep", true,
		"read the data files too; --deep=false leaves out the rules that need them")
	flags.BoolVar(&f.values, "values", false, "in the report on one table, show whole paths, which may hold its values")
	flags.BoolVar(&f.json, "json", false, "print JSON, with every finding")
	flags.StringVar(&f.junit, "junit", "", "also write a JUnit report to `FILE`")
	flags.StringVar(&f.request.State, "state", "", "the `FILE` that remembers what was checked and found")
	flags.StringArrayVar(&f.request.Acknowledge, "acknowledge", nil,
		"accept the finding or warning with this `ID`; repeatable")
	flags.StringArrayVar(&f.request.Evidence, "evidence", nil,
		"a rehearsal's `DIR`, whose GO approves an upgrade; repeatable")
	cmd.MarkFlagsMutuallyExclusive("state", "values")
	f.addReachFlags(cmd)
	return cmd
}

// addReachFlags adds the flags that say where a table is.
func (f *auditFlags) addReachFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Config, "config", "",
		"a config `FILE` or an inventory, which says where your catalog and store are")
	flags.StringVar(&f.Catalog, "catalog", "", "the REST catalog's `URL`")
	flags.StringVar(&f.Warehouse, "warehouse", "", "the `NAME` of the catalog's warehouse")
	flags.StringVar(&f.TokenEnv, "token-env", "", "the `VARIABLE` that holds the catalog's bearer token")
	flags.StringVar(&f.Endpoint, "s3-endpoint", "",
		"the store's `URL` (default: as the AWS SDK is set up, or else Amazon's)")
	flags.StringVar(&f.Region, "s3-region", "", "the store's `REGION` (default: the bucket's own)")
	flags.StringVar(&f.Profile, "aws-profile", "", "the AWS `PROFILE` to sign in with")
	flags.BoolVar(&f.Moved, "moved", false, "the table was copied: read its files beside its metadata file")
	flags.StringArrayVar(&f.Map, "map", nil,
		"read the files of a folder elsewhere, given as `FROM=TO`; may be repeated")
	flags.StringVar(&f.AccessKeyEnv, "access-key-env", "AWS_ACCESS_KEY_ID",
		"the `VARIABLE` that holds the store's access key")
	flags.StringVar(&f.SecretKeyEnv, "secret-key-env", "AWS_SECRET_ACCESS_KEY",
		"the `VARIABLE` that holds its secret key")
	flags.StringVar(&f.SessionTokenEnv, "session-token-env", "AWS_SESSION_TOKEN",
		"the `VARIABLE` that holds its session token")
	for _, name := range []string{"catalog", "warehouse", "token-env", "s3-endpoint", "s3-region", "aws-profile", "access-key-env", "secret-key-env", "session-token-env"} {
		cmd.MarkFlagsMutuallyExclusive("config", name)
	}
	_ = cmd.MarkFlagFilename("config", "yaml", "yml") // fails only for a flag that does not exist
}

func (f auditFlags) run(cmd *cobra.Command, targets []string) error {
	src, err := f.open(cmd)
	if err != nil {
		return err
	}
	defer src.Close()
	defer keepHeapTight()()
	f.request.Targets, f.request.Config = targets, f.Config
	r, err := f.request.Do(cmd.Context(), src)
	if err == nil && f.junit != "" {
		err = fileformat.Write(f.junit, 0o666, func(w io.Writer) error { return fleetreport.JUnit(w, r) })
	}
	if err != nil {
		return err
	}
	first, out := r.Tables[0], json.NewEncoder(cmd.OutOrStdout())
	out.SetIndent("", "  ")
	if !f.values {
		first.Audit = first.Audit.WithoutValues()
	}
	switch inFull := f.request.State == "" && len(targets) == 1 && !inventory.IsPattern(targets[0]); {
	case inFull && first.Err != nil:
		return reachFailure(src, first.Err, f.values)
	case inFull && f.json:
		err = out.Encode(struct {
			audit.Result
			Damage []watch.Damage `json:"damage,omitempty"`
		}{first.Audit, first.Damage})
	case inFull:
		err = fleetreport.Audit(cmd.OutOrStdout(), first)
	case f.json:
		err = out.Encode(r)
	default:
		err = fleetreport.Watch(cmd.OutOrStdout(), r)
	}
	return cmp.Or(err, exitWith(r.Status()))
}

// reachFailure hides secrets, and tells what the user can mend from an outage.
func reachFailure(src *source.Source, err error, values bool) error {
	status, text := statusCannotSay, src.Redact(err.Error())
	if errors.Is(err, store.ErrNoStore) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, rest.ErrNoTable) {
		status = statusBadInput
	}
	// The name of a table or a metadata file that was not found is the user's own.
	if !values && (status == statusCannotSay || errors.Is(err, store.ErrNoStore)) {
		text = lake.HidePartitions(text)
	}
	return &exitError{status, errors.New(text)}
}

// open prepares the clients that the flags describe.
func (f auditFlags) open(cmd *cobra.Command) (*source.Source, error) {
	f.Changed = cmd.Flags().Changed
	settings, err := f.Source()
	if err != nil {
		return nil, pipeline.BadInput(err)
	}
	src, err := source.Open(settings)
	return src, pipeline.BadInput(err)
}
