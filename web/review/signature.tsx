import { type Comment, signature } from "../../worker/protocol/api/review.ts";

/** Only a member's name is bold, so that a typed name cannot pass for a member's even at a glance. */
export function Signature({ of }: { of: Pick<Comment, "name" | "is_member" | "team_only"> }) {
  return <bdi className={of.is_member ? "font-semibold wrap-anywhere" : "wrap-anywhere"}>{signature(of)}</bdi>;
}
