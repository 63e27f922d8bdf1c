"""An interpreter for bash and POSIX sh."""
