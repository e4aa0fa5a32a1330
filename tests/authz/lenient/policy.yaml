roles:
  member:
    - account:read
    - profile_set:write
    - spend:write
    - draft:write
    - draft:execute
    - token_issue:delegate
    - door_open:execute
permissions:
  - tool: peek
  - tool: profile_set
  - tool: spend
  - tool: draft_edit
  - tool: draft_run
  - tool: draft_share
  - tool: token_issue
  - tool: door_open
always:
  constraint: [resource_tenant eq tenant]
