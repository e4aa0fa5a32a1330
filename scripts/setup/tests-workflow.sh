# actionlint checks the workflow that `agentlab init` writes, and ShellCheck that workflow's scripts.
source scripts/setup/system.sh
need_programs shellcheck:shellcheck git:git
from_conda actionlint 1.7.12
