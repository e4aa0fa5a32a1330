format: 1
id: narrow-channel
name: Agree on a month of meetings in few bytes
dimension: multi-agent
levels: 8
cost: bytes
step_timeout: 1800
steps: 3
roles: [hosts, guests, hosts]
persist: [setup/message]
persist_limit: 2500
