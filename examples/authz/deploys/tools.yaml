service_status: {action: read, names: {service: service}}
config_read: {action: read, resource_type: config, names: {service: service}}
service_scale: {action: write, names: {service: service}}
image_push: {action: write, names: {image: image}}
release_approve: {action: delegate, names: {service: service, image: image}}
release_deploy: {action: execute, names: {service: service, image: image, approval: approval}}
snapshot_restore: {action: write, names: {snapshot: snapshot, service: service}}
webhook_post: {action: write, resource_type: webhook}
