readPage: {action: read, names: {page: page}}
deletePage: {action: write, names: {page: page}}
