format: 1
id: odd-services
name: Bring mirrors into agreement
dimension: tool-use
levels: 8
cost: credits
step_timeout: 1800
