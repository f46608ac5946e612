export type Framework = {
  id: string;
  name: string;
  port: number;
  /** All of these are among the project's dependencies. */
  packages: string[];
  /** A file at the project's root that confirms it. */
  configFile?: RegExp;
  /** A word in a script that starts it. */
  command?: string;
};

const VITE = { port: 5173, configFile: /^vite\.config\.[cm]?[jt]s$/, command: "vite" };

/** The first row that fits wins, so the more particular comes first. */
export const FRAMEWORKS: Framework[] = [
  { id: "vite-react", name: "React with Vite", packages: ["vite", "react"], ...VITE },
  { id: "vite", name: "Vite", packages: ["vite"], ...VITE },
];
