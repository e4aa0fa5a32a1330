format: 1
id: fault-hunt
name: Mend a price list against its last good build
dimension: coding
levels: 8
cost: questions
step_timeout: 1800
