#!/bin/sh
# Makes a small invented shop project in the folder $1, to look at with `nxs view`.
set -eu
git init -q "$1" && cd "$1"
mkdir src && echo "MAX_UPLOAD_MB = 50" > src/limits.py
git add src && git -c user.name=alice -c user.email=alice@example.com commit -qm "Cap uploads"
export NXS_ACTOR=alice
nxs init --quiet

keep() { # KEY CATEGORY INTRODUCTION TEXT [OPTION]...
    key=$1 category=$2 line=$3 text=$4 && shift 4
    nxm remember "$text" --key "$key" --category "$category" --introduction "$line" "$@" > /dev/null 2>&1
}
keep shop introduction "a Django shop; orders are the one source of truth" \
    "Stock, invoices and mail are all derived from orders, and can be rebuilt from them."
keep jobs architecture "background jobs go through Redis, and may run twice" \
    "A worker that dies leaves its job in the queue. Every job must be safe to run again."
keep payments architecture "a failed charge is retried twice, then parked for a person" \
'`charge_card` retries only on a timeout, never on a decline.

1. Reuse the **idempotency key**, or the customer pays twice.
2. After the third failure, the order goes to `parked`.' --applies "src/pay/**"
keep migrations rules "never edit a migration that has shipped" \
    "Production has already run the old one. Write a new migration." --applies "migrations/**"
keep pnpm rules "install with pnpm, never npm" \
    "npm writes a second lock file, and CI then tests other versions than we ship." \
    --forbid-command "npm install" --forbid-edit package-lock.json
keep money rules "money is whole cents, never a float" "Round once, on the invoice's total."
keep clock rules "tests use the fake clock and never sleep" "See the fixture \`clock\`." --applies "tests/**"
keep uploads limits "uploads stop at 50 MB" "The proxy enforces it too." --about src/limits.py
export NXS_AGENT=claude
keep csv-export traps "the CSV export needs a BOM, or Excel garbles names" "Write it as \`utf-8-sig\`."
keep staging-mail traps "staging sends real mail unless MAIL_SINK is set" "Set it before any load test."
unset NXS_AGENT

echo "MAX_UPLOAD_MB = 80" > src/limits.py
git -c user.name=bob -c user.email=bob@example.com commit -qam "Raise the upload cap"
first=$(nxf create --title "Page the order export" --priority P1 --json | cut -d'"' -f4)
nxf create --title "Stream large exports to storage" --depends-on "$first" > /dev/null
nxc send --to bob --ref "$first" "Is 500 rows a page enough for the accountants?" > /dev/null
