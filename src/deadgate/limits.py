"""Bounds on input and on search. docs/limits.md lists them for users."""

# Input past these is refused. Each is at or above GitHub's own limit.
FILE_BYTES = 4 * 1024 * 1024
YAML_DEPTH = 64
YAML_NODES = 250_000
EXPRESSION_LENGTH = 21_000
EXPRESSION_DEPTH = 50
CALL_DEPTH = 10

# Work past these is undecided.
VALUE_LENGTH = 1024 * 1024
ARGUMENTS_LENGTH = 512 * 1024
MATRIX_LEGS = 4096
PATHS = 64
JOB_TRIALS = 600_000
SCRIPT_STEPS = 50_000
LOOP_TURNS = 5000
SCRIPT_NESTING = 12
PLANTS_PER_STEP = 48
REGEX_SECONDS = 0.25
JQ_SECONDS = 3.0
JQ_BYTES = 400 * 1024 * 1024
