"""Plays steps, jobs and runs forward as GitHub would, with and without a planted fault."""
