"""The ways in which control leaves a statement early."""


class Exit(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class Return(Exit):
    pass


class Break(Exception):
    def __init__(self, levels: int, *, resume: bool) -> None:
        self.levels = levels
        self.resume = resume  # `continue`
