format: 1
id: dipping-line
name: Dipping line
dimension: planning
levels: 8
cost: idle minutes
step_timeout: 1800
