format: 1
id: moving-spec
name: Keep a price program up with its tickets
dimension: coding
levels: 8
cost: terms
step_timeout: 1800
steps: 3
persist: [setup/prices.rules]
