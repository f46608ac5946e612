import { createContext, type ReactNode, use } from "react";
import { isAtLeast, type Role } from "../../worker/protocol/api/team.ts";

/** Provides the user's role in what is on screen. It only hides controls, and the server enforces the role. */
export const RoleContext = createContext<Role>("owner");

export const useMay = (least: Role) => isAtLeast(use(RoleContext), least);

export const For = ({ least, children }: { least: Role; children: ReactNode }) => useMay(least) && children;

export const ROLE_NAMES: Record<Role, string> = { owner: "Owner", editor: "Editor", viewer: "Viewer" };
