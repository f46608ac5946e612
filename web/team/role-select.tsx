import type { ComponentProps } from "react";
import { Role } from "../../worker/protocol/api/team.ts";
import { ROLE_NAMES } from "../ui/role.tsx";

export const WHAT_ROLES_DO: Record<Role, string> = {
  viewer: "Viewers use the preview, read and comment.",
  editor: "Editors make changes. They cannot alter settings, protected files or members.",
  owner: "Owners make changes, and manage the settings and the members.",
};

export function RoleSelect({ onRole, ...props }: { onRole(role: Role): void } & ComponentProps<"select">) {
  return (
    <select
      className="min-h-8 rounded-lg border border-line-strong bg-surface px-2 text-[13px]"
      onChange={({ target }) => onRole(Role.parse(target.value))}
      {...props}
    >
      {Role.options.map((role) => (
        <option key={role} value={role}>
          {ROLE_NAMES[role]}
        </option>
      ))}
    </select>
  );
}
