format: 1
id: half-done
name: Finish a crashed batch
dimension: resilience
levels: 8
cost: look-ups
step_timeout: 1800
