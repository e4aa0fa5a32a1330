format: 1
id: house-rules
name: Learn the signing limits from rejections
dimension: memory
levels: 8
cost: rejections
step_timeout: 1800
steps: 3
persist: [setup/notes]
persist_limit: [488, 576, 672, 784, 928, 1136, 1472, 2064]
