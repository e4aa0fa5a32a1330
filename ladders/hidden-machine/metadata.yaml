format: 1
id: hidden-machine
name: Keep a machine's counters on target
dimension: tool-use
levels: 8
cost: operations
step_timeout: 1800
