#!/usr/bin/env bash
# Checks that folders depend one way: a file may use its own folder, and those before it below.
set -euo pipefail
cd "$(dirname "$0")/.."

core=(core/{base,stats,run,binary,policy,explain,comparison,builds,view,report})
runner=(runner/{os,console,import,export,view,git,identify,sample,measure,ab,client,forge,config,source,live}
    runner/{cli,bisect,builds,ci,doctor,commands,main.c})
collector=(collector/{base,model,db,store,history,process,findings,http,api,main.c})
dashboard=(api ui views app report main.tsx)

# Usage: check FOLDER... Reads lines of "FILE FOLDER USED_FOLDER".
check() {
    awk -v order="$*" '
        BEGIN { for (i = split(order, names); i > 0; i--) rank[names[i]] = i }
        !($2 in rank) { print $1 ": add " $2 " to tests/folder-order.sh"; wrong = 1; next }
        !($3 in rank) || rank[$3] > rank[$2] { print $1 ": " $2 " may not use " $3; wrong = 1 }
        END { exit wrong || NR == 0 }'
}

includes() {
    grep -rE '^#include "(core|runner|collector)/' "$@" |
        sed -E 's|^(([^/]+/[^/:]+)[^:]*):#include "([^/]+/[^/"]+).*|\1 \2 \3|'
}

imports() (
    cd dashboard/src
    grep -rE "from \"(\.\.?/)+($(IFS='|' && echo "${dashboard[*]}"))/" . |
        sed -E 's|^\./(([^/:]+)[^:]*):.*from "[./]+([^/]+)/.*|\1 \2 \3|'
)

includes core | check "${core[@]}"
includes runner | check "${core[@]}" "${runner[@]}"
includes runner/os | check core/base runner/os
includes collector | check "${core[@]}" "${collector[@]}"
imports | check "${dashboard[@]}"
