# The registered tools. A role needs the grant RESOURCE_TYPE:ACTION to call one.
# `names` says which arguments name a resource. The first gives the resource_type, unless it is set.

order_read: {action: read, names: {order: order}}
orders_cancel: {action: write, names: {orders: order}}
refund_approve: {action: delegate, names: {order: order}}
refund_pay: {action: execute, names: {order: order, approval: approval}}
file_read: {action: read, names: {path: file}}
mail_send: {action: write, resource_type: mail}
