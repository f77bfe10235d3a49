package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(serveCommand) }

func serveCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the catalog to other engines over Iceberg REST", GroupID: serverGroup, Args: cobra.NoArgs,
		Long: "Serve the catalog over the Iceberg REST protocol, until interrupted. A client picks its branch,\n" +
			"tag or commit with warehouse=REF, and gets --ref otherwise.\n\n" +
			"LAKEPACT_READ_TOKEN and LAKEPACT_WRITE_TOKEN set the bearer tokens. An address that other\n" +
			"machines can reach needs at least one.",
	}
	var request app.ServeRequest
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.Flags().StringVar(&request.Listen, "listen", "127.0.0.1:8181", "the `HOST:PORT` to listen on; port 0 takes a free one")
	cmd.Flags().StringVar(&request.Certificate, "tls-cert", "", "speak HTTPS with the certificate in this PEM `FILE`")
	cmd.Flags().StringVar(&request.Key, "tls-key", "", "the certificate's key, in a PEM `FILE`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// A flag would show the tokens to everyone who can list processes.
		request.ReadToken = strings.TrimSpace(os.Getenv("LAKEPACT_READ_TOKEN"))
		request.WriteToken = strings.TrimSpace(os.Getenv("LAKEPACT_WRITE_TOKEN"))
		request.Ready = func(result app.ServeResult) error {
			return show(format, result, func(w io.Writer) { _, _ = fmt.Fprintln(w, "Serving Iceberg REST at", result.URL) })
		}
		return c.env.Serve(cmd.Context(), request)
	}
	return cmd
}
