"""`agentlab play`: a person, or a program outside the harness, takes one trial of any suite."""
