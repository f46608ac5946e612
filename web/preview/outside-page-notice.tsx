import { useState } from "react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Field, VERBATIM } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import type { FrameLink } from "./frame-link.ts";
import { describeOutsidePage, type OutsidePage, pathOfPasted } from "./outside-page.ts";

/** Handles a sign-in or a link that leads out of the app, where the frame cannot follow. */
export function OutsidePageNotice({ link }: { link: FrameLink }) {
  const { outside } = useSnapshot(link.state);
  return outside && <Remedy key={outside.url} page={outside} link={link} />;
}

function Remedy({ page, link }: { page: OutsidePage; link: FrameLink }) {
  const { host, callback, returnsByItself, toRegister, windowAddress } = describeOutsidePage(page, location.origin);
  const [pasted, setPasted] = useState("");
  const open = (
    <Button size="sm" variant="primary" onClick={() => window.open(windowAddress, "_blank", "noopener,noreferrer")}>
      Open it in a window
    </Button>
  );
  function onPaste(text: string) {
    setPasted(text);
    const path = callback && /[?#]./.test(text) && pathOfPasted(text, callback);
    if (path) link.comeBackTo(path);
  }

  return (
    <Notice
      tone="accent"
      title={callback ? `The app signs you in at ${host}` : `The app leads to ${host}`}
      className="absolute inset-x-2 top-2 max-h-[90%] overflow-y-auto shadow-md"
      actions={open}
      onDismiss={() => link.dismissOutside()}
    >
      <div className="space-y-2">
        <p>That page cannot be shown here.{returnsByItself && " Sign in there, and you come back signed in."}</p>
        {callback && !returnsByItself && (
          <Field
            label={`The window ends at ${callback.host}, which it cannot reach. Paste its address here`}
            {...VERBATIM}
            value={pasted}
            errors={pasted ? [`It starts with ${callback.origin}${callback.pathname}?`] : undefined}
            onValue={onPaste}
          />
        )}
        {toRegister && (
          <div className="flex items-center gap-2 text-xs/5">
            <p className="min-w-0 flex-1">
              {returnsByItself
                ? `If ${host} refuses, whoever manages the sign-in must register this callback address:`
                : `To be spared that, have this callback address set in the app's variables and registered at ${host}:`}{" "}
              <code className="wrap-anywhere select-all">{toRegister}</code>
            </p>
            <CopyButton text={toRegister} />
          </div>
        )}
      </div>
    </Notice>
  );
}
