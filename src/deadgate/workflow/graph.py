"""The `needs` graph. It says which jobs could be affected; only a simulation says which are."""

from collections.abc import Collection, Iterable, Mapping


class CycleError(Exception):
    def __init__(self, jobs: list[str]) -> None:
        super().__init__(jobs)
        self.jobs = jobs


class NeedsGraph:
    def __init__(self, needs: dict[str, tuple[str, ...]]) -> None:
        self.needs = needs
        self.dependents: dict[str, list[str]] = {job: [] for job in needs}
        for job, needed in needs.items():
            for need in needed:
                self.dependents[need].append(job)

    def order(self) -> list[str]:
        """Each job after its needs, and otherwise as written."""
        position = {job: index for index, job in enumerate(self.needs)}
        if all(position[need] < position[job] for job, needed in self.needs.items() for need in needed):
            return list(self.needs)
        import networkx  # slower to load than most repositories are to check

        graph: networkx.DiGraph[str] = networkx.DiGraph(self.dependents)
        try:
            return list(networkx.lexicographical_topological_sort(graph, key=position.__getitem__))
        except networkx.NetworkXUnfeasible:
            cycle = [edge[1] for edge in reversed(networkx.find_cycle(graph))]
            start = cycle.index(min(cycle, key=position.__getitem__))
            raise CycleError(cycle[start:] + cycle[:start]) from None

    def ancestors(self, jobs: Iterable[str]) -> set[str]:
        return _beyond(jobs, self.needs)

    def up_to(self, jobs: Collection[str]) -> set[str]:
        """These jobs and their ancestors."""
        return self.ancestors(jobs).union(jobs)

    def descendants(self, jobs: Iterable[str]) -> set[str]:
        return _beyond(jobs, self.dependents)


def _beyond(jobs: Iterable[str], further: Mapping[str, Collection[str]]) -> set[str]:
    found: set[str] = set()
    while jobs := {each for job in jobs for each in further[job]} - found:
        found.update(jobs)
    return found
