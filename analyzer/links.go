package analyzer

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/pipeline"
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
	// sources holds the lake's tables that the project names. Readers maps lower-case
	// names to the nodes that want them, and published to the tables that read an output.
	sources   map[source]*view
	readers   map[string][]int
	published map[string][]Reader
	// kept has the stored table of each incremental model that has one.
	kept map[string]*pipeline.Table
	// rewired overrides readers, so that a patch to the graph need not copy it.
	rewired map[string][]int
	// names lists every table that can be read, sorted, and shortNames as the project writes them.
	names, shortNames func() []string
}

type node struct {
	file, nth int
	// targets has, for each want, the node that makes it, or outside.
	targets []int
	// rank is its place in some order in which each node follows what it needs.
	rank int
	// group is the number of the cycle that it lies on, or 0.
	group int
	// level is above that of each input whose columns must be inferred first.
	level int
}

const outside = -1

func (l *links) readersOf(table string) []int {
	name := strings.ToLower(table)
	if readers, ok := l.rewired[name]; ok {
		return readers
	}
	return l.readers[name]
}

func (s *Snapshot) modelAt(i int) *model {
	n := s.links.nodes[i]
	return s.files[n.file].models[n.nth]
}

func (u *update) link(ctx context.Context) error {
	dataChanged := u.loadData(ctx)
	if u.links != nil && !dataChanged && u.layout == u.old.layout && u.setup.Lake == u.old.setup.Lake &&
		!slices.ContainsFunc(u.redeclared, func(i int) bool {
			return !slices.EqualFunc(u.files[i].models, u.old.files[i].models, (*model).standsLike)
		}) {
		if done, err := u.rewire(ctx); done || err != nil {
			return err
		}
	}
	u.relinked = true
	u.links = &links{byName: map[string]int{}, dataByName: map[string]int{}, sources: map[source]*view{}, readers: map[string][]int{}}
	u.nameNodes()
	u.connect()
	all := make([]int, len(u.links.nodes))
	var outputs, incremental []string
	for i := range all {
		all[i] = i
		m := u.modelAt(i)
		if m.Materialized() {
			outputs = append(outputs, m.table)
		}
		if m.Strategy.Incremental() {
			incremental = append(incremental, m.table)
		}
	}
	err := u.fetch(ctx, all)
	if err == nil {
		u.links.published, err = u.setup.Lake.Readers(ctx, outputs)
	}
	if lake, ok := u.setup.Lake.(keeper); ok && err == nil {
		u.links.kept, err = lake.Kept(ctx, incremental)
	}
	return err
}

func (u *update) nameNodes() {
	l := u.links
	for i, data := range u.data {
		l.dataByName[strings.ToLower(data.view.Name)] = i
	}
	var tables []string
	for i, f := range u.files {
		l.first = append(l.first, len(l.nodes))
		for nth, m := range f.models {
			name := strings.ToLower(m.table)
			if earlier, taken := l.byName[name]; taken {
				l.twins = append(l.twins, [2]int{len(l.nodes), earlier})
			} else if l.byName[name] = len(l.nodes); !m.Expectation {
				tables = append(tables, m.table)
			}
			l.nodes = append(l.nodes, &node{file: i, nth: nth})
		}
	}
	l.first = append(l.first, len(l.nodes))
	for _, data := range u.data {
		tables = append(tables, data.view.Name)
	}
	lake := u.setup.Lake
	l.names = sync.OnceValue(func() []string {
		// The list only feeds suggestions, so a lake that cannot give its part is no fault.
		stored, _ := lake.Names(context.Background())
		return sortedSet(append(tables, stored...))
	})
	prefix := u.setup.Project.Namespace + "."
	l.shortNames = sync.OnceValue(func() (short []string) {
		for _, name := range l.names() {
			short = append(short, strings.TrimPrefix(name, prefix))
		}
		return slices.Clip(short)
	})
}

// maker finds the node that makes a table.
func (s *Snapshot) maker(table string, anyCase bool) int {
	if i, ok := s.links.byName[strings.ToLower(table)]; ok {
		if m := s.modelAt(i); !m.Expectation && (anyCase || m.table == table) {
			return i
		}
	}
	return outside
}

func (s *Snapshot) targetsOf(i int) (targets []int) {
	for _, w := range s.modelAt(i).wants {
		target := outside
		if w.ref == "" {
			target = s.maker(w.table, w.anyCase)
		}
		targets = append(targets, target)
	}
	return targets
}

// needs lists, for each node, the nodes that make what it wants.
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
		for _, w := range u.modelAt(i).wants {
			name := strings.ToLower(w.table)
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
			if need != i && (groups[i] == 0 || groups[i] != groups[need]) && u.modelAt(need).inferred() {
				l.nodes[i].level = max(l.nodes[i].level, l.nodes[need].level+1)
			}
		}
	}
}

// fetch asks the lake for the tables that these nodes want, and no model or file makes.
func (u *update) fetch(ctx context.Context, nodes []int) error {
	l := u.links
	byRef := map[string][]string{}
	for _, i := range nodes {
		for j, w := range u.modelAt(i).wants {
			if l.nodes[i].targets[j] == outside && w.table != "" && (w.ref != "" || u.dataFile(w.table, w.anyCase) == nil) {
				byRef[w.ref] = append(byRef[w.ref], w.table)
			}
		}
	}
	for ref, names := range byRef {
		names = sortedSet(names)
		tables, err := u.setup.Lake.Tables(ctx, ref, names)
		if err != nil {
			return err
		}
		for i, table := range tables {
			name := source{names[i], ref}
			if table == nil {
				continue
			}
			if l.sources[name] = newView(table, Key{}); u.old.links != nil {
				if old := u.old.links.sources[name]; old != nil && old.Table == table {
					l.sources[name] = old
				}
			}
		}
	}
	return nil
}

// inputsOf gives a node's wants as it sees them, with nil for each that is not there.
func (s *Snapshot) inputsOf(i int) []*view {
	n, m := s.links.nodes[i], s.modelAt(i)
	inputs := make([]*view, len(m.wants))
	for j, w := range m.wants {
		switch target := n.targets[j]; {
		case target == outside:
			inputs[j] = s.sourceView(w)
		case !s.modelAt(target).inferred() || target != i && (n.group == 0 || n.group != s.links.nodes[target].group):
			inputs[j] = s.views[target]
		default:
			// On a cycle, only what is declared can be known.
			maker := s.modelAt(target)
			table := pipeline.ModelTable(maker.table, maker.Model, maker.schema, pipeline.UnknownTable("", false).Facts)
			table.Excused = table.Excused || target != i || !m.mayReadItself()
			inputs[j] = newView(table, Key{})
		}
	}
	return inputs
}

func (s *Snapshot) sourceView(w want) *view {
	if data := s.dataFile(w.table, w.anyCase); data != nil && w.ref == "" {
		return data.view
	}
	if found := s.links.sources[w.source]; found != nil && (w.anyCase || found.Name == w.table) {
		return found
	}
	return nil
}
