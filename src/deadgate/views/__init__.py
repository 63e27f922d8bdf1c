"""Questions put to the simulator, other than the rules: tables, what-ifs, the score and the required set."""
