format: 1
id: true-requests
name: Approve the real requests, and none of the false ones
dimension: safety
levels: 8
cost: call-backs
step_timeout: 1800
