import type { DownloadRequest } from "../../../worker/protocol/api/export.ts";
import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { Git } from "../../source/git.ts";
import { baseWith, commitAs, exportableTree, mergeTrees, treeOf, withoutSecrets } from "../commits.ts";
import { withComment } from "./zip-comment.ts";

// `git am` strips carriage returns from a plain mail, so a patch that holds any is sent as base64.
const WRITE_MAILS = `
  export LC_ALL=C
  mail=$(mktemp "$GIT_DIR/mail.XXXXXX")
  trap 'rm -f "$mail"' EXIT
  report=$1 description=$2; shift 2
  # As a note it is indented, so no line of it can read as part of the patch.
  git update-ref -d refs/notes/description
  [ -z "$description" ] || printf '%s' "$description" | git notes --ref=description add -F - "$1"
  number=0
  for commit in "$@"; do
    number=$((number + 1))
    git format-patch --stdout -1 --binary --no-renames --notes=description --signature="$report" --subject-prefix="PATCH $number/$#" "$commit" > "$mail"
    if grep -aq "$(printf '\\r')" "$mail"; then
      sed '/^$/q' "$mail" | grep -aEv '^(MIME-Version:|Content-|$)'
      printf 'MIME-Version: 1.0\\nContent-Type: text/plain; charset=UTF-8\\nContent-Transfer-Encoding: base64\\n\\n'
      sed '1,/^$/d' "$mail" | base64 | fold -w 76
    else
      cat "$mail"
    fi
    echo
  done`;

/** Makes one commit for each change that is still in the app, or a single commit if those do not add up to the app. */
async function series(git: Git, { head, author, changes, whole, ...order }: DownloadRequest): Promise<string[]> {
  const base = await baseWith(git, order.base, order.merged);
  let tip = base;
  let tipTree = await treeOf(git, base);
  const goal = await withoutSecrets(git, head, base);
  if (goal === tipTree) throw new AppError("conflict", "Nothing has been changed yet, so there is no patch to make.");
  const commits = [];
  for (const { commit, author: own = author, ...stamp } of changes) {
    const merge = await mergeTrees(git, `${commit}^`, tip, commit);
    if (merge.conflicts.length > 0) break;
    const tree = await withoutSecrets(git, merge.tree, base);
    if (tree === tipTree) continue;
    tip = await commitAs(git, own, stamp, tree, [tip]);
    tipTree = tree;
    commits.push(tip);
  }
  return tipTree === goal ? commits : [await commitAs(git, author, whole, goal, [base])];
}

/** A download reads only stored commits, so a turn may run meanwhile. */
export async function startDownload(git: Git, order: DownloadRequest) {
  const [script, values] =
    order.format === "zip"
      ? ['git archive --format=zip "$1"', [await exportableTree(git, order, order.head)]]
      : [WRITE_MAILS, [order.report, order.description ?? "", ...(await series(git, order))]];
  const job = git.job(script, { values, buffer: false });
  return { job, bytes: order.format === "zip" ? job.stdout.compose(withComment(order.report)) : job.stdout };
}
