package spark

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/run/pyworker"
	"github.com/lakepact/lakepact/internal/run/sparkcheck"
	"github.com/lakepact/lakepact/internal/run/stepcatalog"
	"github.com/lakepact/lakepact/internal/spark"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Names in a step's Spark session: its catalog, the namespace of the tables that
// the model does not name itself, and the view of the model's result.
const (
	sparkCatalog  = "lakepact"
	stepNamespace = "lakepact_step"
	resultView    = "lakepact_result"
)

// A cluster is one step's session on Spark, with the catalog that serves it.
type cluster struct {
	*spark.Session
	catalog   *stepcatalog.Server
	job       *engine.Job
	arguments []spark.Argument
	names     int
}

func (e *Engine) open(ctx context.Context, job *engine.Job) (*cluster, error) {
	server, err := stepcatalog.Start(e.Callback, e.Warehouse)
	if err != nil {
		return nil, fmt.Errorf("cannot serve tables to Spark: %w; give --spark-callback an address of this machine", err)
	}
	c := &cluster{catalog: server, job: job}
	for _, parameter := range job.Parameters {
		c.arguments = append(c.arguments, argumentOf(parameter))
	}
	if c.Session, err = spark.Open(ctx, e.Address, catalogSettings(server, job.Namespace)); err != nil {
		server.Close()
		return nil, err
	}
	return c, nil
}

func argumentOf(p engine.Parameter) spark.Argument {
	argument := spark.Argument{Name: p.Name, Kind: p.Kind, Value: p.Text}
	switch { // The project file's parser has accepted the text.
	case p.Kind == contract.Int64:
		argument.Value, _ = strconv.ParseInt(p.Text, 10, 64)
	case p.Kind == contract.Float64:
		argument.Value, _ = strconv.ParseFloat(p.Text, 64)
	case p.Kind == contract.Bool:
		argument.Value = p.Text == "true"
	case p.Kind.IsTemporal():
		argument.Value = p.Ordinal()
	}
	return argument
}

func catalogSettings(server *stepcatalog.Server, namespace string) map[string]string {
	options := map[string]string{
		"type": "rest", "uri": server.URI, "default-namespace": namespace, "cache-enabled": "false",
		"rest.auth.type": "oauth2", "token": server.Token, "token-refresh-enabled": "false", "rest-metrics-reporting-enabled": "false",
	}
	if endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")); endpoint != "" {
		options["s3.endpoint"], options["s3.path-style-access"] = endpoint, "true"
	}
	const key = "spark.sql.catalog." + sparkCatalog
	settings := map[string]string{key: "org.apache.iceberg.spark.SparkCatalog", "spark.sql.defaultCatalog": sparkCatalog}
	for name, value := range options {
		settings[key+"."+name] = value
	}
	return settings
}

func (c *cluster) close() {
	c.Close()
	c.catalog.Close()
}

func (c *cluster) newName() string {
	c.names++
	return fmt.Sprint("lakepact_", c.names)
}

// serve gives a table a new name in the step's catalog.
func (c *cluster) serve(table *icetable.Table) string {
	name := stepNamespace + "." + c.newName()
	c.catalog.Show(name, table)
	return sparkCatalog + "." + name
}

// define makes a view of text that holds the user's SQL, with the step's parameters bound.
func (c *cluster) define(ctx context.Context, view, sql string) error {
	return c.View(ctx, view, sparksql.Embeddable(sql, func(written string) string {
		for _, argument := range c.arguments {
			if ident.Same(argument.Name, written) {
				return argument.Name
			}
		}
		return written
	}), c.arguments)
}

func openInput(input *engine.Table) (*icetable.Table, error) {
	table, err := input.Open()
	for column := range input.StandIns {
		return nil, fmt.Errorf("column %q of %s has a type that cannot be passed to Spark; cast it there", column, input.Name)
	}
	return table, err
}

// referenced is sparkcheck's way to the target of a References.
func (c *cluster) referenced(_ context.Context, name, column string) (string, contract.Type, error) {
	target, err := c.job.Referenced.Named(name)
	if err != nil {
		return "", contract.Type{}, err
	}
	table, err := target.Open()
	if err != nil {
		return "", contract.Type{}, err
	}
	found, ok := table.Contract().Column(column)
	if !ok {
		return "", contract.Type{}, fmt.Errorf("%s has no column %q", name, column)
	}
	return c.serve(table), found.Type, nil
}

// evaluate defines resultView, which runs no job unless a function asks for one.
// For a function that is an expectation, it returns the verdict instead.
func (e *Engine) evaluate(ctx context.Context, c *cluster) error {
	step := c.job.Step
	if !e.Python.Runs(step) {
		for _, input := range c.job.Inputs {
			table, err := openInput(input)
			if err != nil {
				return err
			}
			c.catalog.Show(input.Name, table)
		}
		// Inside a SELECT, the text can only be a query.
		if err := c.define(ctx, resultView, "SELECT * FROM ("+step.SQL+"\n)"); err != nil {
			return fmt.Errorf("%s: %w", step.File, err)
		}
		return nil
	}
	views := &pyworker.Spark{Connection: c.Connection(), Inputs: map[string]string{}, Output: resultView}
	for i, read := range step.Reads {
		if read.Input.Frame == pipeline.SparkFrame {
			view, err := c.defineInput(ctx, c.job.Inputs[i], read)
			if err != nil {
				return c.job.InputFailed(read.Table, err)
			}
			views.Inputs[read.Input.Argument] = view
		}
	}
	return e.Python.Call(ctx, c.job, views)
}

// defineInput makes a view of a function's input, and validates its projection on the cluster.
func (c *cluster) defineInput(ctx context.Context, from *engine.Table, read graph.Read) (string, error) {
	table, err := openInput(from)
	if err != nil {
		return "", err
	}
	stored, names := table.Contract(), engine.WantedColumns(read, table.Contract())
	if names == nil {
		names = stored.Names()
	}
	columns, quoted := make([]contract.Column, len(names)), make([]string, len(names))
	for i, name := range names {
		columns[i], _ = stored.Column(name)
		columns[i].Type = untyped.FromStored(columns[i].Type)
		quoted[i] = sparksql.Quote(name)
	}
	filtered := c.newName()
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE (%s\n)", strings.Join(quoted, ", "), c.serve(table), cmp.Or(read.Input.Filter.Text, "true"))
	if err := c.define(ctx, filtered, sql); err != nil || read.Projection == nil {
		return filtered, err
	}

	options := sparkcheck.Options{Projection: !read.Projection.AllowExtra, Referenced: c.referenced}
	cast, err := sparkcheck.Compile(*read.Projection, columns, options)
	if err != nil {
		return "", err
	}
	report, err := c.validate(ctx, *read.Projection, filtered, columns, options)
	if err != nil {
		return "", err
	}
	c.job.Judged(report, read.Table)
	projected := c.newName()
	return projected, c.View(ctx, projected, cast.Query(filtered), nil)
}

// validate makes an error of a report that fails.
func (c *cluster) validate(ctx context.Context, against contract.Contract, relation string, columns []contract.Column, options sparkcheck.Options) (runtimecheck.Report, error) {
	report, err := sparkcheck.Validate(ctx, c.Session, against, relation, columns, options)
	if err == nil && report.Failed() {
		err = &runtimecheck.Failure{Report: report}
	}
	return report, err
}
