import { manifest } from "../../support/archives.ts";
import { withManifest } from "../file-edits.ts";
import { scaffold, unpack } from "../scaffold.ts";

export const angular = {
  name: "Angular",
  manager: "npm",
  package: "@angular/core",
  from: "zip",
  detected: { project_type: "angular", package_manager: "npm", confidence: 1 },
  edit: { text: "Your app is running", file: "src/app/app.html" },
  async files() {
    const flags = "--defaults --skip-install --skip-git --ssr=false --style=scss";
    const files = await scaffold(`@angular/cli@22.3.1 new app ${flags}`);
    return withManifest(files, { scripts: { start: "ng serve -o --host 0.0.0.0 --port 4300" } });
  },
};

/** Its scaffolder cannot skip the install, so this lays out the template that the scaffolder would copy. */
export const createReactApp = {
  name: "Create React App",
  manager: "Yarn 1",
  package: "react-scripts",
  from: "git",
  detected: { project_type: "create-react-app", package_manager: "yarn", confidence: 1 },
  edit: { text: "Learn React", file: "src/App.js" },
  async files() {
    const template = await unpack("cra-template@1.3.0");
    const copied = Object.entries(template)
      .filter(([path]) => path.startsWith("template/"))
      .map(([path, content]) => [path.slice("template/".length).replace(/^gitignore$/, ".$&"), content]);
    const base = manifest({
      packageManager: "yarn@1.22.22",
      scripts: { start: "PORT=3006 HTTPS=true react-scripts start", build: "react-scripts build" },
      dependencies: { react: "19.3.1", "react-dom": "19.3.1", "react-scripts": "5.0.1" },
      browserslist: ["last 1 chrome version"],
      proxy: "http://localhost:5000",
    });
    const files = { ...Object.fromEntries(copied), "package.json": base };
    return withManifest(files, JSON.parse(template["template.json"]).package);
  },
};
