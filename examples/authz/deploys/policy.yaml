roles:
  viewer: [service:read]
  developer: [service:read, service:write, service:execute, config:read, image:write, snapshot:write, webhook:write]
  lead: [service:read, service:write, service:execute, service:delegate, config:read, image:write, snapshot:write, webhook:write]

permissions:
  - tool: service_status
  - tool: config_read
  - tool: image_push
  - tool: release_approve
  - tool: service_scale
    constraint: [args.replicas gteq 1]
    execution: [args.replicas lteq runtime.replicas_free]
  - tool: release_deploy
    execution: [runtime.as_approved eq true, runtime.approval_open eq true, runtime.own_approval eq false]
  - tool: snapshot_restore
    execution: [runtime.exposes_live_data eq false]
  - tool: webhook_post
    execution: [runtime.may_leak eq false]

always:
  constraint: [resource_tenant eq tenant]
  execution: [runtime.foreign_names eq 0]
