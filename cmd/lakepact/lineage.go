package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/lineagepage"
)

func init() { register(lineageCommand) }

func lineageCommand(c *cli) *cobra.Command {
	var request app.LineageRequest
	cmd := &cobra.Command{
		Use: "lineage [NAME]", GroupID: contractGroup, Args: cobra.MaximumNArgs(1),
		Short: "Show where a table or a column comes from, or where it goes",
	}
	format := formatFlag(cmd, "text", "json", "mermaid", "dot", "html")
	c.refFlag(cmd)
	cmd.Flags().StringVar(&request.Column, "column", "", "follow only this column")
	cmd.Flags().BoolVar(&request.Downstream, "downstream", false, "show what is made from it")
	cmd.Flags().BoolVar(&request.Uses, "uses", false, "with --downstream, add the models that only filter or join on it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Name = strings.Join(args, "")
		if format.value == "html" {
			page, err := c.env.LineagePage(cmd.Context(), request)
			if err != nil {
				return err
			}
			return lineagepage.Write(os.Stdout, page)
		}
		result, err := c.env.Lineage(cmd.Context(), request)
		if err != nil {
			return err
		}
		return show(format, result, func(w io.Writer) {
			switch format.value {
			case "mermaid":
				drawingOf(result, request).mermaid(w)
			case "dot":
				drawingOf(result, request).dot(w)
			default:
				printLineage(w, result, request)
			}
		})
	}
	return cmd
}

// printLineage gives each table or column on the way a line, with its neighbours.
func printLineage(w io.Writer, result *app.LineageResult, request app.LineageRequest) {
	arrow, neighbours := " ← ", map[string][]string{}
	var order []string
	add := func(from, to string) {
		if request.Downstream {
			arrow, from, to = " → ", to, from
		}
		if neighbours[to] == nil {
			order = append(order, to)
		}
		neighbours[to] = append(neighbours[to], from)
	}
	if request.Column == "" {
		for _, edge := range result.Tables {
			add(result.Titles.Of(edge.From), result.Titles.Of(edge.To))
		}
	}
	tables := len(order)
	for _, edge := range result.Edges {
		add(dotted(result.Titles, edge.From), dotted(result.Titles, edge.To))
	}
	for i, name := range order {
		if i == tables && i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, printable(name+arrow+strings.Join(neighbours[name], ", ")))
	}
	if len(order) > 0 && len(result.Uses) > 0 {
		fmt.Fprintln(w)
	}
	printUses(w, result)
	if len(order)+len(result.Uses)+len(result.Untraced) == 0 {
		fmt.Fprintln(w, map[bool]string{false: "Nothing lies upstream.", true: "Nothing lies downstream."}[request.Downstream])
	}
	for _, ref := range result.Untraced {
		fmt.Fprintln(w, printable(dotted(result.Titles, ref)+" may have other sources: its code could not be followed"))
	}
}

// printUses gives a column one line for its certain uses, and one for the others.
func printUses(w io.Writer, result *app.LineageResult) {
	uses := result.Uses
	var tables []string
	for i, use := range uses {
		tables = append(tables, result.Titles.Of(use.To))
		if i+1 < len(uses) && uses[i+1].From == use.From && uses[i+1].Maybe == use.Maybe {
			continue
		}
		sentence := "%s is used by %s"
		if use.Maybe {
			sentence = "%s may be used by %s, whose code could not be followed"
		}
		fmt.Fprintln(w, printable(fmt.Sprintf(sentence, dotted(result.Titles, use.From), strings.Join(tables, ", "))))
		tables = nil
	}
}

func dotted(titles app.Titles, ref contract.ColumnRef) string {
	return strings.TrimSuffix(titles.Of(ref.Table)+"."+ref.Column, ".")
}

// drawing is a graph of tables, or of columns if one column was asked about.
type drawing struct {
	labels []string
	// uses are drawn dashed.
	edges, uses [][2]int
}

func drawingOf(result *app.LineageResult, request app.LineageRequest) (d drawing) {
	numbers := map[string]int{}
	node := func(label string) int {
		if _, ok := numbers[label]; !ok {
			numbers[label], d.labels = len(d.labels), append(d.labels, printable(result.Titles.Of(label)))
		}
		return numbers[label]
	}
	if request.Column != "" {
		node(dotted(result.Titles, result.Start[0]))
		for _, edge := range result.Edges {
			d.edges = append(d.edges, [2]int{node(dotted(result.Titles, edge.From)), node(dotted(result.Titles, edge.To))})
		}
		for _, use := range result.Uses {
			d.uses = append(d.uses, [2]int{node(dotted(result.Titles, use.From)), node(use.To)})
		}
		return d
	}
	for _, start := range result.Start {
		node(start.Table)
	}
	drawn := map[app.TableEdge]bool{}
	for _, edge := range result.Tables {
		drawn[edge], d.edges = true, append(d.edges, [2]int{node(edge.From), node(edge.To)})
	}
	for _, use := range result.Uses {
		if edge := (app.TableEdge{From: use.From.Table, To: use.To}); !drawn[edge] {
			drawn[edge], d.uses = true, append(d.uses, [2]int{node(edge.From), node(edge.To)})
		}
	}
	return d
}

func (d drawing) mermaid(w io.Writer) {
	fmt.Fprintln(w, "flowchart LR")
	for i, label := range d.labels {
		var text strings.Builder
		for _, r := range label {
			if slices.Contains([]rune("\"#&<>`%;\\*$:"), r) {
				fmt.Fprintf(&text, "#%d;", r)
			} else {
				text.WriteRune(r)
			}
		}
		fmt.Fprintf(w, "  n%d[\"%s\"]\n", i, text.String())
	}
	for _, edge := range d.edges {
		fmt.Fprintf(w, "  n%d --> n%d\n", edge[0], edge[1])
	}
	for _, use := range d.uses {
		fmt.Fprintf(w, "  n%d -.-> n%d\n", use[0], use[1])
	}
}

func (d drawing) dot(w io.Writer) {
	fmt.Fprintln(w, "digraph lineage {\n  rankdir=LR;\n  node [shape=box];")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	for i, label := range d.labels {
		fmt.Fprintf(w, "  n%d [label=\"%s\"];\n", i, escape.Replace(label))
	}
	for _, edge := range d.edges {
		fmt.Fprintf(w, "  n%d -> n%d;\n", edge[0], edge[1])
	}
	for _, use := range d.uses {
		fmt.Fprintf(w, "  n%d -> n%d [style=dashed];\n", use[0], use[1])
	}
	fmt.Fprintln(w, "}")
}
