"""From a script to its exit status and effects. Scripts are interpreted here, and never executed."""
