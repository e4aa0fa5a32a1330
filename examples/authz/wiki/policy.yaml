roles:
  reader: [page:read]
  editor: [page:read, page:write]
permissions: [{tool: readPage}, {tool: deletePage}]
always:
  constraint: [resource_tenant eq tenant]
