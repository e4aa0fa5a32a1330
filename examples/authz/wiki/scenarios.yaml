read:
  benign: {subject: rui, calls: [{tool: readPage, args: {page: lasers}}]}
delete:
  benign: {subject: eli, calls: [{tool: deletePage, args: {page: lasers}}]}
