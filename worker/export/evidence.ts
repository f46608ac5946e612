import type { KeptTest } from "../protocol/api/acceptance-tests.ts";
import type { Task } from "../protocol/host/turns.ts";
import type { Step } from "./outgoing.ts";

/** Returns those of the session's tests that these changes have brought. */
export const testsOf = (changes: Step[], tests: KeptTest[]) =>
  tests.filter(({ version_id }) =>
    changes.some(({ versions, isRevert }) => !isRevert && versions.some(({ id }) => id === version_id)),
  );

/** Returns a task for each change that has tests which are not yet specs of the project. */
export function specTasks(changes: Step[], all: KeptTest[]): Extract<Task, { type: "specs" }>[] {
  return changes.flatMap((change) => {
    const added = change.versions.flatMap(({ caption }) => caption?.specs ?? []);
    const tests = testsOf([change], all).filter(({ id }) => !added.includes(id));
    const corrects = change.versions[0]?.checkpoint.commit;
    return corrects && tests.length > 0 ? { type: "specs", title: change.title, corrects, tests } : [];
  });
}
