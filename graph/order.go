package graph

import "slices"

// Order sorts the nodes 0..len(needs)-1 so that each follows what it needs. It
// also returns one cycle for each group of nodes that need each other, starting
// at the group's lowest node, and for each node its group's number from 1, or 0.
// A node's need of itself is not counted.
func Order(needs [][]int) (order []int, cycles [][]int, group []int) {
	// Tarjan's algorithm, which finishes a group after all that it needs.
	visited, low := make([]int, len(needs)), make([]int, len(needs))
	group = make([]int, len(needs))
	done := make([]bool, len(needs))
	var stack []int
	var visit func(node int)
	clock := 0
	visit = func(node int) {
		clock++
		visited[node], low[node] = clock, clock
		base := len(stack)
		stack = append(stack, node)
		for _, next := range needs[node] {
			if visited[next] == 0 {
				visit(next)
			}
			if !done[next] {
				low[node] = min(low[node], low[next])
			}
		}
		if low[node] != visited[node] {
			return
		}
		members := stack[base:]
		order, stack = append(order, members...), stack[:base]
		for _, member := range members {
			done[member] = true
			if len(members) > 1 {
				group[member] = len(cycles) + 1
			}
		}
		if len(members) > 1 {
			cycles = append(cycles, shortestCycle(slices.Min(members), needs, group))
		}
	}
	for node := range needs {
		if visited[node] == 0 {
			visit(node)
		}
	}
	return order, cycles, group
}

func shortestCycle(start int, needs [][]int, group []int) []int {
	from := map[int]int{}
	for queue := []int{start}; ; queue = queue[1:] {
		node := queue[0]
		for _, next := range needs[node] {
			if next == start && node != start {
				cycle := []int{node}
				for node != start {
					node = from[node]
					cycle = append(cycle, node)
				}
				slices.Reverse(cycle)
				return cycle
			}
			if _, seen := from[next]; !seen && next != start && group[next] == group[start] {
				from[next], queue = node, append(queue, next)
			}
		}
	}
}
