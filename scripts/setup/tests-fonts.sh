# A font with Chinese, Japanese and Korean letters, for the tests of names in plots.
source scripts/setup/system.sh
[ -n "$(fc-list :lang=zh 2>/dev/null)" ] || need_packages fontconfig fonts-wqy-microhei
