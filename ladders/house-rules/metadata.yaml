format: 1
id: house-rules
name: Learn the signing limits from rejections
dimension: memory
levels: 8
cost: rejections
step_timeout: 1800
steps: 3
persist: [setup/notes]
persist_limit: [162, 164, 168, 176, 200, 260, 460, 1060]
