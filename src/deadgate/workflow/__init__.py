"""Files to a typed model with positions: workflows, actions, the needs graph, matrices and filters."""
