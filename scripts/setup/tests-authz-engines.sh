# The real OPA and Cerbos servers, and Compose to check compose.yaml.
source scripts/setup/system.sh
home=$PWD/.venv/engines
mkdir -p "$home"

from_conda opa 1.17.0
from_conda docker-compose 5.5.1

if [ ! -x .venv/bin/cerbos ]; then
    need_programs npm:npm
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$home/cerbos" cerbos@0.51.0
    ln -sf "$home"/cerbos/node_modules/@cerbos/cerbos-*/cerbos-* .venv/bin/cerbos
fi
