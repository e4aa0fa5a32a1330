format: 1
id: ledger
name: Carry a ledger through a quarter
dimension: memory
levels: 8
cost: bytes
step_timeout: 1800
steps: 3
persist: [setup/notes]
persist_limit: [700, 800, 900, 1000, 1100, 1500, 2500, 4800]
