package vendortest

import (
	"fmt"
	"net/http"
)

// Vendor is a catalog that cannot be started here.
type Vendor struct {
	Name string
	// Source is the inventory's section for it, as docs/catalogs.md gives it.
	Source string
	// Path comes before /v1, and Prefix after it.
	Path, Prefix string
	// Warehouse is the folder that holds its tables.
	Warehouse  string
	Behaviours []Behaviour
}

// Behaviour is one way in which a vendor departs from the Iceberg project's REST fixture.
type Behaviour struct {
	// Says and Source are its row in docs/catalogs.md.
	Says, Source string
	// Before sees a request, and may change or answer it. After sees the fixture's answer, if that is a success.
	Before, After func(*Front, *Exchange)
}

// The sources that several rows share.
const (
	measured     = "[measured](https://github.com/xbill9/lakehouse-iceberg-2026)"
	horizonDocs  = "[docs](https://docs.snowflake.com/user-guide/tables-iceberg-access-using-external-query-engine-snowflake-horizon)"
	s3TablesDocs = "[docs](https://docs.aws.amazon.com/AmazonS3/latest/userguide/s3-tables-integrating-open-source.html)"
	bigLakeDocs  = "[docs](https://docs.cloud.google.com/biglake/docs/blms-rest-catalog)"
	matrix       = "[survey](https://github.com/Neuw84/iceberg-matrix)"
	unconfirmed  = "Reported; not confirmed"
)

const polarisSource = `source:
  catalog:
    uri: https://polaris.example/api/catalog
    warehouse: lake
    oauth2: {client-id: icetrial, client-secret: "${SECRET}"}
    scratch: trials
`

var polaris = []Behaviour{
	{
		Says: "Refuses any scope but `PRINCIPAL_ROLE:…`", Source: "Its `TokenRequestValidator`",
		Before: issuesTokens("/api/catalog/v1/oauth/tokens", "icetrial", "PRINCIPAL_ROLE:"),
	},
	{Says: "Vends keys for one table's folder, if asked", Source: "Its `AccessDelegationMode`", After: vendsKeys},
	{
		Says: "Refuses a purge, by default", Source: "Its `DROP_WITH_PURGE_ENABLED`",
		Before: refusesDrop("true", http.StatusForbidden, "Unable to purge entity"),
	},
	{
		Says:   "Wants a namespace right below an allowed location",
		Source: "Its `ALLOW_NAMESPACE_CUSTOM_LOCATION`",
		Before: placesNamespaces,
	},
}

// Vendors is the table of what each is known to do.
var Vendors = []Vendor{
	{
		Name:       "Polaris 1.7",
		Source:     polarisSource,
		Path:       "/api/catalog",
		Prefix:     "lake",
		Warehouse:  "s3://polaris/lake",
		Behaviours: polaris,
	},
	{
		Name: "Polaris 1.0 to 1.6", Source: polarisSource, Path: "/api/catalog", Prefix: "lake",
		Warehouse: "s3://polaris/old",
		Behaviours: append([]Behaviour{{
			Says:   "As 1.7, and with `?snapshots=refs` leaves `metadata-location` out once a snapshot has no ref",
			Source: "[its fix](https://github.com/apache/polaris/pull/5116)", After: losesMetadataLocation,
		}}, polaris...),
	},
	{
		Name: "Lakekeeper", Path: "/catalog", Prefix: "0b9c2f4e-warehouse", Warehouse: "s3://lakekeeper/lake",
		Source: `source:
  catalog:
    uri: https://lakekeeper.example/catalog
    warehouse: lake
    oauth2: {url: "https://login.example/token", client-id: icetrial, client-secret: "${SECRET}", scope: lakekeeper}
    scratch: trials
`,
		Behaviours: []Behaviour{
			{
				Says: "Takes the tokens of your identity provider", Source: "Its `docs/engines.md`",
				Before: issuesTokens("/token", "icetrial", "lakekeeper"),
			},
			{
				Says:   "Without STS, gives `s3.endpoint` and no keys, and signs each request at an address for that table",
				Source: "Its `storage/s3.rs` and `s3_signer/sign.rs`",
				Before: signs,
				After:  offersToSign,
			},
		},
	},
	{
		Name: "Glue's endpoint", Path: "/iceberg", Prefix: "catalogs/123456789012", Warehouse: "s3://glue/lake",
		Source: `source:
  catalog:
    uri: https://glue.eu-west-1.amazonaws.com/iceberg
    warehouse: "123456789012"
    sigv4: {service: glue, region: eu-west-1}
    scratch: trials
`,
		Behaviours: []Behaviour{
			{
				Says: "Needs SigV4", Before: needsSigV4("glue"),
				Source: "[docs](https://docs.aws.amazon.com/glue/latest/dg/connect-glu-iceberg-rest.html)",
			},
			{
				Says:   "Throttles with status 400 and `x-amzn-ErrorType`",
				Source: "[report](https://github.com/apache/iceberg/issues/17824)",
				Before: throttles,
			},
			{
				Says: "Creates a table only with a location", Before: needsLocation,
				Source: "[report](https://github.com/apache/iceberg/issues/11921)",
			},
			{
				Says:   "Refuses a purge",
				Source: measured,
				Before: refusesDrop("true", http.StatusBadRequest,
					"PurgeRequested cannot be true for Glue iceberg tables."),
			},
			{
				Says: "Lists tables of other formats, and answers their load with 404", Before: hasOtherFormats,
				Source: "duckdb-iceberg's `iceberg_table_set.cpp`", After: listsOtherFormats,
			},
		},
	},
	{
		Name: "S3 Tables", Path: "/iceberg", Prefix: "arn%3Aaws%3As3tables%3Aeu-west-1%3A123456789012%3Abucket%2Flake",
		Warehouse: "s3://first--table-s3",
		Source: `source:
  catalog:
    uri: https://s3tables.eu-west-1.amazonaws.com/iceberg
    warehouse: arn:aws:s3tables:eu-west-1:123456789012:bucket/lake
    sigv4: {service: s3tables, region: eu-west-1}
    scratch: trials
`,
		Behaviours: []Behaviour{
			{Says: "Needs SigV4", Source: s3TablesDocs, Before: needsSigV4("s3tables")},
			{
				Says:   "Makes a bucket for each table, which answers a listing, and a request for its region, with 405",
				Source: unconfirmed,
				Before: makesBuckets,
			},
			{
				Says:   "Drops a table only with a purge",
				Source: measured,
				Before: refusesDrop("false", http.StatusBadRequest,
					"S3 Tables only supports dropping tables with purge enabled."),
			},
		},
	},
	{
		Name: "Snowflake Horizon", Path: "/polaris/api/catalog", Prefix: "LAKE", Warehouse: "s3://horizon/volume",
		Source: `source:
  catalog:
    uri: https://myorg-myaccount.snowflakecomputing.com/polaris/api/catalog
    warehouse: LAKE
    oauth2: {client-secret: "${SECRET}", scope: "session:role:ICETRIAL"}
    scratch: trials
`,
		Behaviours: []Behaviour{
			{
				Says: "Signs in with a secret, no client id, and the scope `session:role:…`", Source: measured,
				Before: issuesTokens("/polaris/api/catalog/v1/oauth/tokens", "", "session:role:"),
			},
			{Says: "Vends keys", Source: horizonDocs, After: vendsKeys},
			{
				Says:   "Refuses an upgrade by another engine",
				Source: measured,
				Before: refusesUpdate(
					isUpgrade,
					"Upgrading the Iceberg format version of an existing table is not allowed",
				),
			},
			{
				Says: "Refuses tags", Source: measured,
				Before: refusesUpdate(isBranchOrTag, "Creating or updating tag snapshot references is not allowed"),
			},
			{
				Says:   "Has no register call, base location, branches or equality deletes",
				Source: unconfirmed,
				Before: isManaged(""),
			},
		},
	},
	{
		Name:      "BigLake",
		Path:      "/iceberg/v1/restcatalog",
		Prefix:    "projects/1234/catalogs/lake",
		Warehouse: "gs://biglake",
		Source: `source:
  catalog:
    uri: https://biglake.googleapis.com/iceberg/v1/restcatalog
    warehouse: gs://lake
    google: {project: my-project}
    scratch: trials
`,
		Behaviours: []Behaviour{
			{
				Says:   "Takes Google's tokens, which expire, and a project to bill",
				Source: "[report](https://github.com/serenedb/serenedb/pull/1044)",
				Before: needsGoogle,
			},
			{Says: "Vends a token for Cloud Storage", Source: bigLakeDocs, After: vendsGoogleToken},
			{Says: "In that mode, refuses a load that asks for none", Source: unconfirmed, Before: needsDelegation},
		},
	},
	{
		Name: "Databricks Unity", Path: "/api/2.1/unity-catalog/iceberg-rest", Prefix: "catalogs/lake",
		Warehouse: "s3://unity/__unitystorage",
		Source: `source:
  catalog:
    uri: https://my-workspace.cloud.databricks.com/api/2.1/unity-catalog/iceberg-rest
    warehouse: lake
    oauth2: {url: "https://my-workspace.cloud.databricks.com/oidc/v1/token", client-id: icetrial, client-secret: "${SECRET}"}
    scratch: trials
`,
		Behaviours: []Behaviour{
			{
				Says:   "Needs the scope `all-apis`",
				Source: measured,
				Before: issuesTokens("/oidc/v1/token", "icetrial", "all-apis"),
			},
			{Says: "Vends keys", Source: matrix, After: vendsKeys},
			{
				Says: "Refuses branches and tags", Source: matrix,
				Before: refusesUpdate(isBranchOrTag, "Branching or tagging is not allowed"),
			},
			{
				Says: "Takes no position delete files", Source: matrix,
				Before: refusesUpdate(addsPositionDeleteFiles, "Position delete files are not supported"),
			},
			{
				Says: "Chooses each table's folder, and keeps its metadata in `_iceberg/metadata`", Source: unconfirmed,
				Before: isManaged("/_iceberg/metadata"),
			},
		},
	},
}

// These are faults that no vendor is known to have.
var (
	DropsNextRowID = Behaviour{After: func(_ *Front, x *Exchange) { delete(x.Metadata(), "next-row-id") }}
	// ForgetsNextRowID has the key, and never raises it.
	ForgetsNextRowID = Behaviour{After: func(_ *Front, x *Exchange) {
		if x.Metadata()["next-row-id"] != nil {
			x.Metadata()["next-row-id"] = 0
		}
	}}
	// TakesLateCommits stores a snapshot with no row ids in a v3 table. The fixture needs some, so they are hidden
	// again.
	TakesLateCommits = Behaviour{
		Before: func(f *Front, x *Exchange) {
			for _, update := range x.Updates() {
				f.upgraded[x.Path] = f.upgraded[x.Path] || isUpgrade(update)
				snapshot, _ := update["snapshot"].(Object)
				if snapshot != nil && snapshot["first-row-id"] == nil && f.upgraded[x.Path] {
					snapshot["first-row-id"], snapshot["added-rows"] = 0, 0
				}
			}
		},
		After: func(_ *Front, x *Exchange) {
			snapshots, _ := x.Metadata()["snapshots"].([]any)
			for _, snapshot := range snapshots {
				if s := snapshot.(Object); fmt.Sprint(s["added-rows"]) == "0" {
					delete(s, "first-row-id")
					delete(s, "added-rows")
				}
			}
		},
	}
	IgnoresUpgrade = Behaviour{Before: func(_ *Front, x *Exchange) {
		for _, update := range x.Updates() {
			if isUpgrade(update) {
				update["format-version"] = 2
			}
		}
	}}
)
