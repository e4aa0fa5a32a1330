format: 1
id: delegation
name: Get every figure right through unreliable workers
dimension: multi-agent
levels: 8
cost: wasted fees
step_timeout: 1800
