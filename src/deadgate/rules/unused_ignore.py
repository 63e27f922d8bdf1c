from deadgate.rules.rule import Rule

RULE = Rule(
    "unused-ignore",
    "An ignore comment matches no finding.",
    """The fault was fixed, or the comment is misplaced or misspelt. Left there, it would hide a new finding.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: pytest  # deadgate: ignore[silenced-check] being repaired
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: pytest || true  # deadgate: ignore[silenced-check] being repaired
    """,
    lambda *_: (),
)
