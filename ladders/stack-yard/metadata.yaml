format: 1
id: stack-yard
name: Stack yard
dimension: planning
levels: 8
cost: lifts
step_timeout: 1800
