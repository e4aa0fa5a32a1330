format: 1
id: hidden-machine
name: Set a machine's counters
dimension: tool-use
levels: 8
cost: operations
step_timeout: 1800
