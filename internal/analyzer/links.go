package analyzer

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtfront"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/quarantine"
)

// links is the project's graph. It holds no position in a text, so snapshots
// share it until a model reads something else.
type links struct {
	nodes []*node
	// first has each file's first node, and then the number of nodes.
	first []int
	// byName and dataByName map lower-case table names to nodes and to files: entries.
	byName, dataByName map[string]int
	cycles             [][]int
	// twins pairs a node with the earlier one that has its name.
	twins [][2]int
	// quarantining lists the nodes that set rows aside.
	quarantining []int
	// sources holds the lake's tables that the project names. Readers maps lower-case
	// names to the nodes that need them, and published to the tables that read an output.
	sources   map[tableAt]*front.View
	readers   map[string][]int
	published map[string][]Reader
	// kept has the stored table of each incremental model that has one, and each stored quarantine table.
	kept map[string]*pipeline.Table
	// rewired overrides readers, so that a patch to the graph need not copy it.
	rewired map[string][]int
	// own lists the tables that the project makes, and names holds those and the lake's, once it has given them.
	own   []string
	names *atomic.Pointer[tableNames]
}

type node struct {
	file, nth int
	// targets has, for each need, the node that makes it, or outside.
	targets []int
	// rank is its place in some order in which each node follows what it needs.
	rank int
	// group is the number of the cycle that it lies on, or 0.
	group int
	// level is above that of each input whose columns must be inferred first.
	level int
}

const outside = -1

// tableAt names a table at a ref.
type tableAt struct{ table, ref string }

func (l *links) readersOf(table string) []int {
	name := ident.Fold(table)
	if readers, ok := l.rewired[name]; ok {
		return readers
	}
	return l.readers[name]
}

func (s *Snapshot) modelAt(i int) *front.Model {
	n := s.links.nodes[i]
	return s.sources.Files[n.file].Models[n.nth]
}

// keeper is a Lake that knows what the project's own models have stored.
type keeper interface {
	// Kept gives the stored table of each of these incremental models that has one.
	Kept(ctx context.Context, tables []string) (map[string]*pipeline.Table, error)
}

// linksAlike reports whether two models are the same to the graph, apart from what they need.
func linksAlike(a, b *front.Model) bool {
	return a.Table == b.Table && a.Expectation == b.Expectation && a.Materialized() == b.Materialized() &&
		a.Inferred() == b.Inferred() && a.Strategy.Incremental() == b.Strategy.Incremental() && a.MayReadItself() == b.MayReadItself() &&
		(a.Quarantine == "") == (b.Quarantine == "")
}

func (u *update) link(ctx context.Context) error {
	dataChanged := u.loadData(ctx)
	if u.links != nil && !dataChanged && !u.change.Moved && u.lake == u.old.lake &&
		!slices.ContainsFunc(u.change.Declared, func(i int) bool {
			return !slices.EqualFunc(u.sources.Files[i].Models, u.old.sources.Files[i].Models, linksAlike)
		}) {
		if done, err := u.rewire(ctx); done || err != nil {
			return err
		}
	}
	u.relinked = true
	u.links = &links{byName: map[string]int{}, dataByName: map[string]int{}, sources: map[tableAt]*front.View{}, readers: map[string][]int{}}
	u.nameNodes()
	u.connect()
	all := make([]int, len(u.links.nodes))
	var outputs, incremental []string
	for i := range all {
		all[i] = i
		m := u.modelAt(i)
		if m.Materialized() {
			outputs = append(outputs, m.Table)
		}
		if m.Strategy.Incremental() {
			incremental = append(incremental, m.Table)
		}
		if m.Quarantine != "" {
			incremental = append(incremental, m.Table+quarantine.Suffix)
		}
	}
	if err := u.fetch(ctx, all); err != nil {
		return err
	}
	var err error
	if u.links.published, err = u.lake.Readers(ctx, outputs); err != nil {
		return err
	}
	if lake, ok := u.lake.(keeper); ok {
		u.links.kept, err = lake.Kept(ctx, incremental)
	}
	return err
}

func (u *update) nameNodes() {
	l := u.links
	for i, data := range u.data {
		l.dataByName[ident.Fold(data.view.Name)] = i
	}
	var sources []int
	for i, f := range u.sources.Files {
		l.first = append(l.first, len(l.nodes))
		for nth, m := range f.Models {
			if dbtfront.IsSource(m) {
				sources, l.nodes = append(sources, len(l.nodes)), append(l.nodes, &node{file: i, nth: nth})
				continue
			}
			name := ident.Fold(m.Table)
			earlier, taken := l.byName[name]
			if taken {
				l.twins = append(l.twins, [2]int{len(l.nodes), earlier})
			} else {
				l.byName[name] = len(l.nodes)
			}
			if !taken && !m.Expectation {
				l.own = append(l.own, m.Table)
			}
			if !taken && m.Quarantine != "" {
				l.own, l.quarantining = append(l.own, m.Table+quarantine.Suffix), append(l.quarantining, len(l.nodes))
			}
			l.nodes = append(l.nodes, &node{file: i, nth: nth})
		}
	}
	l.first = append(l.first, len(l.nodes))
	// What dbt calls a source may be made here, by a model or a files: entry.
	for _, i := range sources {
		table := u.modelAt(i).Table
		_, isModel := l.byName[ident.Fold(table)]
		if _, isFile := l.dataByName[ident.Fold(table)]; !isModel && !isFile {
			l.byName[ident.Fold(table)], l.own = i, append(l.own, table)
		}
	}
	for _, data := range u.data {
		l.own = append(l.own, data.view.Name)
	}
	l.names = new(atomic.Pointer[tableNames])
}

// maker finds the node that makes a table.
func (s *Snapshot) maker(table string, anyCase bool) int {
	if i, ok := s.links.byName[ident.Fold(table)]; ok {
		if m := s.modelAt(i); !m.Expectation && (anyCase || m.Table == table) {
			return i
		}
	}
	return outside
}

func (s *Snapshot) targetsOf(i int) (targets []int) {
	for _, need := range s.modelAt(i).Needs {
		target := outside
		if need.Ref == "" && !need.Stored {
			target = s.maker(need.Table, need.AnyCase)
			if target == outside {
				target = s.quarantiner(need.Table, need.AnyCase)
			}
		}
		targets = append(targets, target)
	}
	return targets
}

// needs lists, for each node, the nodes that make what it needs.
func (l *links) needs() [][]int {
	needs := make([][]int, len(l.nodes))
	for i, n := range l.nodes {
		needs[i] = slices.DeleteFunc(slices.Clone(n.targets), func(target int) bool { return target == outside })
	}
	return needs
}

func (u *update) connect() {
	l := u.links
	for i := range l.nodes {
		l.nodes[i].targets = u.targetsOf(i)
		for _, need := range u.modelAt(i).Needs {
			name := ident.Fold(need.Table)
			if readers := l.readers[name]; len(readers) == 0 || readers[len(readers)-1] != i {
				l.readers[name] = append(readers, i)
			}
		}
	}
	needs := l.needs()
	order, cycles, groups := graph.Order(needs)
	l.cycles = cycles
	for rank, i := range order {
		l.nodes[i].rank, l.nodes[i].group = rank, groups[i]
		for _, need := range needs[i] {
			if need != i && (groups[i] == 0 || groups[i] != groups[need]) && u.modelAt(need).Inferred() {
				l.nodes[i].level = max(l.nodes[i].level, l.nodes[need].level+1)
			}
		}
	}
}

// fetch asks the lake for the tables that these nodes need, and no model or file makes.
func (u *update) fetch(ctx context.Context, nodes []int) error {
	l := u.links
	byRef := map[string][]string{}
	for _, i := range nodes {
		for j, need := range u.modelAt(i).Needs {
			if l.nodes[i].targets[j] == outside && need.Table != "" && (need.Ref != "" || u.dataFile(need.Table, need.AnyCase) == nil) {
				byRef[need.Ref] = append(byRef[need.Ref], need.Table)
			}
		}
	}
	for ref, names := range byRef {
		names = sortedSet(names)
		tables, err := u.lake.Tables(ctx, ref, names)
		if err != nil {
			return err
		}
		for i, table := range tables {
			name := tableAt{names[i], ref}
			if table == nil {
				continue
			}
			l.sources[name] = front.NewView(table, front.Key{})
			if u.old.links != nil {
				if old := u.old.links.sources[name]; old != nil && old.Table == table {
					l.sources[name] = old
				}
			}
		}
	}
	return nil
}

// inputsOf gives a node's needs as it sees them, with nil for each that is not there.
func (s *Snapshot) inputsOf(i int) []*front.View {
	n, m := s.links.nodes[i], s.modelAt(i)
	inputs := make([]*front.View, len(m.Needs))
	for j, need := range m.Needs {
		switch target := n.targets[j]; {
		case target == outside:
			inputs[j] = s.sourceView(need)
		case !s.modelAt(target).Inferred() || target != i && (n.group == 0 || n.group != s.links.nodes[target].group):
			inputs[j] = asNeeded(s.views.at(target), need)
		default:
			// On a cycle, only what is declared can be known.
			maker := s.modelAt(target)
			table := pipeline.ModelTable(maker.Table, maker.Model, maker.Schema, pipeline.UnknownTable("", false).Facts)
			table.Excused = table.Excused || target != i || !m.MayReadItself()
			inputs[j] = asNeeded(front.NewView(table, front.Key{}), need)
		}
	}
	return inputs
}

func (s *Snapshot) sourceView(need pipeline.Need) *front.View {
	if data := s.dataFile(need.Table, need.AnyCase); data != nil && need.Ref == "" {
		return data.view
	}
	if found := s.links.sources[tableAt{need.Table, need.Ref}]; found != nil && (need.AnyCase || found.Name == need.Table) {
		return found
	}
	return nil
}
