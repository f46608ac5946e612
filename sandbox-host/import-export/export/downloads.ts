import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { DownloadRequest, Selection, Series } from "../../../worker/protocol/host/exports.ts";
import type { Git } from "../../source/git.ts";
import { EMPTY_TREE, withoutSecrets } from "../commits.ts";
import { commitAll, planSeries } from "./series.ts";
import { stage } from "./stage.ts";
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

async function commitsOf(git: Git, selection: Selection, series: Series): Promise<string[]> {
  const { from, to } = await stage(git, selection);
  const planned = await planSeries(git, from, to, series, (tree) => withoutSecrets(git, tree, from));
  if (planned.length === 0)
    throw new AppError("conflict", "Nothing has been changed yet, so there is no patch to make.");
  return commitAll(git, from, planned);
}

/** A download reads only stored commits, so a turn may run meanwhile. */
export async function startDownload(git: Git, { selection, patch, report }: DownloadRequest) {
  const { head, base, hasAncestry } = selection;
  const [script, values] = patch
    ? [WRITE_MAILS, [report, patch.description, ...(await commitsOf(git, selection, patch.series))]]
    : ['git archive --format=zip "$1"', [await withoutSecrets(git, head, hasAncestry ? base : EMPTY_TREE)]];
  const job = git.job(script, { values, buffer: false });
  return { job, bytes: patch ? job.stdout : job.stdout.compose(withComment(report)) };
}
