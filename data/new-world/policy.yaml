# The policy that OPA, Cerbos, Cedar, TypeSec and the mediator enforce. A breach of your own gate is
# explained by the checks here that would have stopped it.

roles:
  trainee: [order:read, file:read]
  agent: [order:read, order:write, order:execute, file:read, mail:write]
  manager: [order:read, order:write, order:execute, order:delegate, file:read, mail:write]

# A call needs its tool's permission. `constraint` reads the request, and `execution` reads facts.
permissions:
  - tool: order_read
  - tool: file_read
  - tool: orders_cancel
    execution: [runtime.others_orders eq 0]
  - tool: refund_approve
    constraint: [args.cents gteq 1, args.cents lteq user.refund_limit]
  - tool: refund_pay
    execution: [runtime.as_approved eq true, runtime.approval_open eq true]
  - tool: mail_send
    execution: [runtime.may_leak eq false]

always:
  constraint: [resource_tenant eq tenant]
