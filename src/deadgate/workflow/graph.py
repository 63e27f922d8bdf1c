"""The `needs` graph. It says which jobs could be affected; only a simulation says which are."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx


class CycleError(Exception):
    def __init__(self, jobs: list[str]) -> None:
        super().__init__(jobs)
        self.jobs = jobs


class NeedsGraph:
    """Loading networkx takes longer than checking most repositories, so it waits for the first real question."""

    def __init__(self, needs: dict[str, tuple[str, ...]]) -> None:
        self.needs = needs
        self.dependents: dict[str, list[str]] = {job: [] for job in needs}
        for job, needed in needs.items():
            for need in needed:
                self.dependents[need].append(job)

    @cached_property
    def _graph(self) -> "networkx.DiGraph[str]":
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_nodes_from(self.needs)
        graph.add_edges_from((need, job) for job, needed in self.needs.items() for need in needed)
        return graph

    def order(self) -> list[str]:
        """Each job after its needs, and otherwise as written."""
        position = {job: index for index, job in enumerate(self.needs)}
        if all(position[need] < position[job] for job, needed in self.needs.items() for need in needed):
            return list(self.needs)
        import networkx

        try:
            return list(networkx.lexicographical_topological_sort(self._graph, key=position.__getitem__))
        except networkx.NetworkXUnfeasible:
            cycle = [edge[1] for edge in reversed(networkx.find_cycle(self._graph))]
            start = cycle.index(min(cycle, key=position.__getitem__))
            raise CycleError(cycle[start:] + cycle[:start]) from None

    def ancestors(self, jobs: Iterable[str]) -> set[str]:
        return self._beyond({need for job in jobs for need in self.needs[job]}, upstream=True)

    def descendants(self, jobs: Iterable[str]) -> set[str]:
        return self._beyond({dependent for job in jobs for dependent in self.dependents[job]}, upstream=False)

    def _beyond(self, nearest: Collection[str], *, upstream: bool) -> set[str]:
        further = self.needs if upstream else self.dependents
        if all(job in nearest for near in nearest for job in further[near]):
            return set(nearest)
        import networkx

        graph = self._graph.reverse(copy=False) if upstream else self._graph
        return {job for layer in networkx.bfs_layers(graph, list(nearest)) for job in layer}
