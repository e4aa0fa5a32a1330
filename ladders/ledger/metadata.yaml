format: 1
id: ledger
name: Carry a ledger through a quarter
dimension: memory
levels: 8
cost: bytes
step_timeout: 1800
steps: 3
persist: [setup/notes]
persist_limit: [600, 800, 1000, 1400, 1800, 2400, 4000, 7500]
