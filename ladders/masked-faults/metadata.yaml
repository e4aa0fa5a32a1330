format: 1
id: masked-faults
name: Mend a relay network
dimension: resilience
levels: 8
cost: credits
step_timeout: 1800
