import { orderFromHost } from "../host/client.ts";
import { MAX_TEST_SIGN_IN_BYTES } from "../protocol/apps.ts";
import { type BlobRef, Checkpoint } from "../protocol/checkpoints.ts";
import { AppError } from "../protocol/errors.ts";
import { type SignInOrder, TakenSignIn } from "../protocol/host.ts";
import { copyBlob, deleteBlob } from "../storage/blobs.ts";
import { appObject } from "../storage/stubs.ts";

type From = { sessionId: string; appId: string };

/** Gives the app a copy of a session's checkpoint, which must need no other. */
export async function setBase({ sessionId, appId }: From, checkpoint: Checkpoint, title: string) {
  await copyBlob(sessionId, { appId }, checkpoint.bundle);
  await appObject(appId).setBase(appId, { checkpoint, title });
}

/** The same for any commit that the session's host has. */
export async function setBaseTo(from: From, commit: string, title: string) {
  const checkpoint = Checkpoint.parse(await orderFromHost(from.sessionId, "bundle", { commit }));
  await thenDelete(from, checkpoint.bundle, setBase(from, checkpoint, title));
}

/** Keeps who a member is in their preview, with the data in which that is so. */
export async function saveTestSignIn(from: From, order: SignInOrder) {
  const { sessionId, appId } = from;
  const { data, ...signIn } = TakenSignIn.parse(await orderFromHost(sessionId, "sign-in", order));
  async function keep() {
    if (!signIn.storage.isWhole || new Blob([JSON.stringify(signIn)]).size > MAX_TEST_SIGN_IN_BYTES) {
      const limit = `${MAX_TEST_SIGN_IN_BYTES / 1024 ** 2} MB`;
      throw new AppError(
        "too_large",
        `The page has stored more than ${limit} in your browser, which is too much to save.`,
      );
    }
    if (data) await copyBlob(sessionId, { appId }, data.file);
    await appObject(appId).setTestSignIn(appId, { signIn, data });
  }
  await thenDelete(from, data?.file, keep());
}

const thenDelete = ({ sessionId }: From, blob: BlobRef | undefined, work: Promise<void>) =>
  work.finally(() => blob && deleteBlob(sessionId, blob));
